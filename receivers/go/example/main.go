package main

import (
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"postrider/verifier"
)

func main() {
	v, err := verifier.New("timestamped", os.Getenv("WEBHOOK_SECRET"), "BusinessMode")
	if err != nil {
		log.Fatal(err)
	}
	receive := func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 262_144))
		if err != nil {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return
		}
		policy := verifier.Policy{Now: time.Now(), MaxAge: 5 * time.Minute, MaxSkew: time.Minute}
		if err := v.Verify(body, r.Header, policy); err != nil {
			log.Print("refused ", err)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		log.Printf("verified %d bytes", len(body)) // Store the event here, before you answer.
		w.WriteHeader(http.StatusNoContent)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		log.Fatal(err)
	}
	log.Print("listening on ", listener.Addr())
	server := http.Server{Handler: http.HandlerFunc(receive), ReadTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}
