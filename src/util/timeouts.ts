/** How long the program waits, in milliseconds. Only a test passes other values. */
export const TIMEOUTS = {
  /** For a request, without any data: an answer that is still arriving may take longer. */
  request: 30_000,
  /** For a request that the run can do without. */
  bestEffortRequest: 5_000,
  /** Before the first retry. Doubling, with jitter of ±50 %, five pauses come to under 12 s. */
  firstRetry: 250,
  /** For the webhook and the Pushgateway. */
  notification: 3000,
  /** For writes in flight after a stop. It leaves time to print the report within 5 s. */
  writesAfterStop: 3000,
  /** After a signal: enough for writes, notifications and the report, and within a pod's default grace of 30 s. */
  shutdown: 20_000,
};

export type Timeouts = Readonly<typeof TIMEOUTS>;
