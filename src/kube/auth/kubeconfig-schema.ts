import * as z from 'zod';

/** As in Go, null and the empty string mean that a field is not set. */
function optional<T>(type: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z
    .preprocess((value) => (value === null || value === '' ? undefined : value), type.optional())
    .optional();
}

const text = optional(z.string());
const flag = optional(z.boolean());
const texts = optional(z.array(z.string()));

const cluster = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': flag,
  'tls-server-name': text,
  'proxy-url': text,
  'disable-compression': flag,
  extensions: optional(z.array(z.object({ name: text, extension: z.unknown().optional() }))),
});

const exec = z.object({
  command: text,
  apiVersion: text,
  args: texts,
  env: optional(z.array(z.object({ name: z.string(), value: text }))),
  installHint: text,
  interactiveMode: text,
  provideClusterInfo: flag,
});

const user = z.object({
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  'auth-provider': optional(z.object({ name: text, config: optional(z.object({ 'id-token': text })) })),
  exec: optional(exec),
  as: text,
  'as-uid': text,
  'as-groups': texts,
  'as-user-extra': optional(z.record(z.string(), texts)),
});

const context = z.object({ cluster: text, user: text, namespace: text });

/** The fields that sweeper reads. A field of the wrong type is refused, because skipping it could change the user. */
export const KUBECONFIG = z.object({
  'current-context': text,
  clusters: optional(z.array(z.object({ name: text, cluster: optional(cluster) }))),
  users: optional(z.array(z.object({ name: text, user: optional(user) }))),
  contexts: optional(z.array(z.object({ name: text, context: optional(context) }))),
});

export type Kubeconfig = z.infer<typeof KUBECONFIG>;
export type ClusterEntry = z.infer<typeof cluster>;
export type ExecEntry = z.infer<typeof exec>;
export type UserEntry = z.infer<typeof user>;
export type ContextEntry = z.infer<typeof context>;
