// What the console's modules hand each other.

type Children = import("preact").ComponentChildren;

/** The project that a page is about. Its path is the same in the API and in the address bar. */
interface Scope {
  project: Project;
  path: string;
  endpoints: Endpoint[];
  may: (right: Right) => boolean;
}

interface PageProps {
  scope: Scope;
  id: string;
  query: URLSearchParams;
}

/** What is shown of an endpoint, or done to it. */
interface EndpointProps {
  scope: Scope;
  endpoint: Endpoint;
}

interface Session {
  credential: string;
  /** Whether it came in a link, so that its holder has never seen it. */
  byLink: boolean;
}

interface LastSession {
  byLink: boolean;
  project?: string;
  reason: SignOutReason;
}

type SignOutReason = "expired" | "revoked" | "invalid" | "left";

/** Why something is read: the user asked for it, or for more of it, or it may have changed. */
type Cause = "refresh" | "more" | "change";

interface LoadOptions<T> {
  /** Whether the whole page is to read again soon, at growing intervals. */
  isChanging?: (data: T) => boolean;
  /** Whether a timed refresh leaves it out, unless it is changing, another part has changed, or minutes have passed. */
  isExpensive?: (data: T | undefined) => boolean;
  /** It is read again only when the user asks, since rows must not move under their hand. */
  steady?: boolean;
  /** Updates steady data in place when the page refreshes. */
  update?: (data: T) => Promise<T>;
}

/** A part of the page that reads from the API. */
interface Reader {
  read: (cause: Cause) => Promise<void>;
  isChanging: () => boolean;
  isExpensive: () => boolean;
  isBusy: () => boolean;
}

interface Loaded<T> {
  data?: T;
  error?: Error;
  /** The cause of the read that ended last. */
  cause?: Cause;
  busy: boolean;
  reload: (cause: Cause) => Promise<void>;
}

interface PagedList<T> extends Page<T> {
  loads: number;
}

/** A form's fields by name. An unticked box is absent. */
type Values = Record<string, string>;

/** With its attempts, newest first. */
interface Attempted extends Delivery {
  attempts: Attempt[];
}
