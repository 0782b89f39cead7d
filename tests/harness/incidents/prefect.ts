import { job, pod, secret } from '../objects';

const ofRun = (options = {}) => ({ age: '3d', labels: { 'prefect.io/flow-run-id': 'b7e1' }, ...options });
const settings = secret('patient-yak-env-0f0e0d0c', ofRun());
const waiting = job('patient-yak-m3v8b', ofRun({ uses: settings, status: { active: 1 } }));

export default {
  delete: [
    job('quick-fox-k2v8q', ofRun({ completed: '2d' })),
    job('tired-owl-t6w2x', ofRun({ failed: '2d' })),
    job('twice-failed-b7k2d', ofRun({ failed: '2d' })),
    job('twice-failed-x9w4z', ofRun({ failed: '2d' })),
    job('nightly-sync-c4d5f', ofRun({ completed: '2d' })),
    secret('lone-elk-env-1f1e1d1c', ofRun()),
  ],
  leave: [
    job('fresh-eel-h8j3k', ofRun({ failed: '2h' })),
    job('kept-ant-c5n1r', ofRun({ completed: '2d', spec: { ttlSecondsAfterFinished: 7 * 86_400 } })),
    job('retried-yak-hhbht', ofRun({ failed: '2d' })),
    // The retry has no pod, since it waits for quota.
    job('retried-yak-wx6w9', ofRun()),
    job('nightly-sync-g6h7j', ofRun({ age: '5m' })),
    waiting,
    pod('patient-yak-m3v8b-1', { age: '3d', owner: waiting, phase: 'Pending', uses: settings }),
    settings,
    secret('prefect-main-api-key', { age: '30d' }),
  ],
};
