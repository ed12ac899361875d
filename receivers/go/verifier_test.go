package verifier

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

type vector struct {
	Name, Expect, Scheme, Secret, HeaderPrefix, Body string
	Headers                                          [][2]string
	Now, MaxAge, MaxSkew                             time.Duration // in seconds; null is 0
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func vectors(t *testing.T) (all []vector) {
	text, err := os.ReadFile("../vectors.json")
	must(t, err)
	var groups []struct {
		Base  map[string]any
		Cases []map[string]any
	}
	must(t, json.Unmarshal(text, &groups))
	for _, group := range groups {
		for _, fields := range group.Cases {
			for name, value := range group.Base {
				if _, changed := fields[name]; !changed {
					fields[name] = value
				}
			}
			merged, err := json.Marshal(fields)
			must(t, err)
			var c vector
			must(t, json.Unmarshal(merged, &c))
			all = append(all, c)
		}
	}
	if len(all) == 0 {
		t.Fatal("no vectors")
	}
	return all
}

func outcome(c vector, headers map[string][]string) (string, error) {
	policy := Policy{MaxAge: c.MaxAge * time.Second, MaxSkew: c.MaxSkew * time.Second}
	if c.Now != 0 {
		policy.Now = time.Unix(int64(c.Now), 0)
	}
	v, err := New(c.Scheme, c.Secret, c.HeaderPrefix)
	if err == nil {
		err = v.Verify([]byte(c.Body), headers, policy)
	}
	var refused *Refused
	switch {
	case err == nil:
		return "accepted", nil
	case errors.As(err, &refused):
		return refused.Reason, err
	}
	return "misuse", err
}

func TestEveryVectorHasItsOutcome(t *testing.T) {
	for _, c := range vectors(t) {
		asSent, canonical := map[string][]string{}, http.Header{}
		for _, header := range c.Headers {
			asSent[header[0]] = append(asSent[header[0]], header[1])
			canonical.Add(header[0], header[1])
		}
		for _, headers := range []map[string][]string{asSent, canonical} {
			got, err := outcome(c, headers)
			if got != c.Expect {
				t.Errorf("%s, %s: got %s (%v), want %s", c.Scheme, c.Name, got, err, c.Expect)
			}
			if err != nil && len(c.Secret) > 8 && strings.Contains(err.Error(), c.Secret) {
				t.Errorf("%s, %s: the error shows the secret", c.Scheme, c.Name)
			}
		}
	}
}
