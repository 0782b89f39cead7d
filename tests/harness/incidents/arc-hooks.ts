import { claim, job, pod, secret } from '../objects';

const of = (runner, options = {}) => ({ age: '2d', labels: { 'runner-pod': runner }, ...options });
const stepSecret = secret('runner-b-secret-0a0b0c0d', of('runner-b'));
// The volume went with the runner's pod.
const uses = [stepSecret, claim('runner-b-work')];
const waiting = job('runner-b-step-1a1b1c1d', of('runner-b', { uses, status: { active: 1 } }));
const liveSecret = secret('runner-c-secret-2a2b2c2d', of('runner-c'));
const working = job('runner-c-step-3a3b3c3d', of('runner-c', { status: { active: 1 } }));

export default {
  delete: [
    pod('runner-a-workflow', of('runner-a', { phase: 'Failed', ended: '20m' })),
    pod('runner-a-step-4a4b4c4d', of('runner-a', { ended: '20m' })),
    job('runner-a-step-5a5b5c5d', of('runner-a', { completed: '2h' })),
    secret('runner-a-secret-6a6b6c6d', of('runner-a')),
    waiting,
    stepSecret,
  ],
  leave: [
    pod('runner-b-step-1a1b1c1d-x7k2p', { age: '2d', owner: waiting, phase: 'Pending', uses }),
    pod('runner-c', { age: '2d' }),
    pod('runner-c-workflow', of('runner-c', { uses: liveSecret })),
    liveSecret,
    working,
    pod('runner-c-step-3a3b3c3d-x7k2p', { age: '2d', owner: working }),
    pod('runner-d-workflow', of('runner-d', { ended: '5m' })),
    job('runner-d-step-7a7b7c7d', of('runner-d', { age: '3h' })),
    secret('runner-d-credentials', of('runner-d')),
    pod('release-workflow', { ended: '2h' }),
  ],
};
