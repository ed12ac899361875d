// The API's replies, as far as the console reads them.

interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

type Right = "publish" | "read" | "manage" | "provision" | "erase";

interface Identity {
  kind: "admin" | "apiKey" | "developer" | "portal";
  name: string | null;
  projectId: string | null;
  allProjects: boolean;
  scopes: Right[];
}

interface Portal {
  name: string | null;
  color: string | null;
  logo: string | null;
  origins: string[];
}

interface Project {
  id: string;
  name: string;
  metadata: Values;
  alertEmail: string | null;
  createdAt: string;
}

interface Member {
  subject: string;
  role: "editor" | "viewer";
  createdAt: string;
}

interface ApiKey {
  id: string;
  name: string;
  keyPrefix: string;
  projectId: string | null;
  scopes: Right[];
  expiresAt: string | null;
  createdAt: string;
}

type Scheme = "timestamped" | "standard" | "svix" | "hex" | "body";

interface AwsTarget {
  arn: string;
  roleArn: string;
  externalId: string;
  trustPolicy: string;
  permissionsPolicy: string;
}

interface Endpoint {
  id: string;
  name: string;
  projectId: string;
  alias: string | null;
  metadata: Values;
  kind: "http" | "pull" | "sqs" | "eventbridge";
  url: string | null;
  target: AwsTarget | null;
  health: { state: "ok" | "failing"; failingSince: string | null; lastErrorCode: string | null };
  status: "active" | "disabled";
  hold: "paused" | "suspended" | null;
  pausedWhileMuted: boolean;
  secretPrefix: string;
  stagedSecretPrefix: string | null;
  stagedSecretActivatesAt: string | null;
  createdAt: string;
  disabledAt: string | null;
  eventTypes: string[] | null;
  channels: string[] | null;
  headers: Record<string, string> | null;
  rateLimitPerSecond: number | null;
  captureResponseBody: boolean;
  circuitBreaker: boolean;
  muted: boolean;
  bodyFormat: "envelope" | "data";
  signatureScheme: Scheme;
  signatureHeader: string | null;
  signaturePrefix: string | null;
  signatureEncoding: "hex" | "base64" | null;
  filter: object | null;
  template: unknown;
  /** Added by the console: the filter and the template, with their numbers as they were written. */
  written?: { filter: string; template: string };
  ordering: "resource" | null;
  oauth2: Values | null;
  tls: Values | null;
}

interface EndpointWithSecret extends Endpoint {
  signingSecret: string;
  pullToken: string | null;
}

interface EventHeader {
  id: string;
  type: string;
  version: number;
  occurredAt: string;
  resource: { type: string; id: string } | null;
  test?: boolean;
  erased?: boolean;
}

interface Delivery {
  id: string;
  endpointId: string;
  eventId: string;
  eventType: string;
  eventAcceptedAt: string;
  status: "pending" | "delivered" | "failed";
  attemptCount: number;
  nextAttemptAt: string | null;
  lastAttemptAt: string | null;
  lastStatusCode: number | null;
  lastErrorCode: string | null;
  createdAt: string;
  deliveredAt: string | null;
  failedAt: string | null;
  inLine: boolean;
  blockedBy: string | null;
  firstInLine: string | null;
  canRetry: boolean;
  canSkip: boolean;
}

interface Routing {
  endpointId: string;
  reason: string | null;
  canSend: boolean;
  latestDeliveryId: string | null;
}

interface Attempt {
  number: number;
  url: string | null;
  startedAt: string;
  durationMs: number;
  statusCode: number | null;
  errorCode: string | null;
  errorDetail: string | null;
  responseBody: string | null;
}

interface Counts {
  delivered: number;
  failed: number;
  pending: number;
}

interface Stats extends Counts {
  since: string;
  bucketSeconds: number;
  buckets: (Counts & { start: string })[];
  nextCursor: string | null;
}

interface EventType {
  name: string;
  description: string | null;
  schema: object | null;
  example: object | null;
  deprecated: boolean;
}

interface Job {
  id: string;
  kind: "recover" | "replay" | "erasure";
  endpointId: string | null;
  since: string | null;
  until: string | null;
  cancelled: boolean;
  skipped: Record<string, number>;
  createdAt: string;
  status: "running" | "done";
  processed: number;
}
