import { pod } from '../objects';

const of = (runner, options = {}) => ({ age: '2d', labels: { 'runner-pod': runner }, ...options });
const longName = 'r'.repeat(63);

export default {
  report: [
    pod('runner-lost-workflow', of('runner-lost')),
    pod('runner-lost-step-8a8b8c8d', of('runner-lost')),
  ],
  leave: [
    pod('runner-live', { age: '2d' }),
    pod('runner-live-workflow', of('runner-live')),
    pod('runner-just-lost-workflow', of('runner-just-lost', { age: '20m' })),
    pod('runner-lost-cache', of('runner-lost')),
    pod('runner-with-a-long-name-workflow', of(longName)),
  ],
};
