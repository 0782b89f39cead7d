import { ago, claim, object, pod } from '../objects';

const COMPLETED = 'workflows.argoproj.io/completed';
const ARCHIVING = 'workflows.argoproj.io/workflow-archiving-status';
const workflow = (name, { labels = {}, status = {}, ...options }: Record<string, any> = {}) =>
  object('Workflow', `train-${name}`, {
    age: '30d',
    labels: { [COMPLETED]: 'true', ...labels },
    status: { phase: 'Succeeded', finishedAt: ago('8d'), ...status },
    ...options,
  });
const step = (owner, name, { recorded = 'true', ended = '2d' } = {}) =>
  pod(`${owner.metadata.name}-${name}`, {
    age: '3d',
    owner,
    ended,
    labels: { 'workflows.argoproj.io/workflow': owner.metadata.name, [COMPLETED]: recorded },
  });

const ttlStrategy = { secondsAfterCompletion: 90 * 86_400 };
const creating = (setOwnerReference) => ({
  name: 'create',
  resource: { action: 'create', setOwnerReference },
});
const inlined = (inline) => [
  { name: 'in-steps', steps: [[{ name: 'a', template: 'main' }], [{ name: 'b', inline }]] },
  { name: 'in-dag', dag: { tasks: [{ name: 'a', inline }] } },
];
const owning = creating(true);
const harmless = [
  { name: 'main', container: { image: 'x' } },
  creating(false),
  ...inlined(creating(undefined)),
];
const recent = workflow('recent', { status: { finishedAt: ago('2d') } });
const suspended = workflow('suspended', {
  labels: { [COMPLETED]: 'false' },
  status: { phase: 'Running', finishedAt: null },
});
const retryable = workflow('retryable', { status: { phase: 'Failed' } });
const schedule = object('CronWorkflow', 'train-nightly');
const kubeflowSchedule = object('ScheduledWorkflow', 'train-weekly', { apiVersion: 'kubeflow.org/v1beta1' });

export default {
  delete: [
    workflow('done'),
    workflow('no-templates', { spec: { templates: null } }),
    workflow('no-tasks', { spec: { templates: [{ name: 'main', dag: { tasks: null } }] } }),
    workflow('owns-nothing', {
      spec: { templates: harmless },
      status: { storedTemplates: { a: harmless[1] } },
    }),
    workflow('archived', { labels: { [ARCHIVING]: 'Archived' } }),
    workflow('stored', { labels: { 'pipeline/runid': '1', 'pipeline/persistedFinalState': 'true' } }),
    step(recent, 'recorded'),
  ],
  leave: [
    recent,
    step(recent, 'just-ended', { ended: '2h' }),
    step(recent, 'not-recorded', { recorded: 'false' }),
    suspended,
    step(suspended, 'recorded'),
    workflow('no-end-time', { status: { finishedAt: null } }),
    workflow('not-archived', { labels: { [ARCHIVING]: 'Pending' } }),
    workflow('not-stored', { labels: { 'pipeline/runid': '2' } }),
    workflow('own-ttl', { spec: { ttlStrategy } }),
    workflow('template-ttl', { status: { storedWorkflowTemplateSpec: { ttlStrategy } } }),
    workflow('artifacts', { finalizers: ['workflows.argoproj.io/artifact-gc'] }),
    workflow('owner', { spec: { templates: [...harmless, owning] } }),
    workflow('owner-by-default', { spec: { templateDefaults: owning } }),
    workflow('owner-by-reference', { status: { storedTemplates: { 'namespaced/shared/create': owning } } }),
    workflow('owner-by-template', { status: { storedWorkflowTemplateSpec: { templates: [owning] } } }),
    workflow('owner-by-stored-default', {
      status: { storedWorkflowTemplateSpec: { templateDefaults: owning } },
    }),
    ...inlined(owning).map((template) =>
      workflow(`owner-${template.name}`, { spec: { templates: [template] } }),
    ),
    retryable,
    claim('train-retryable-work', { age: '30d', bound: true, owner: retryable }),
    schedule,
    workflow('nightly-1', { owner: schedule }),
    workflow('weekly-1', { owner: kubeflowSchedule }),
  ],
};
