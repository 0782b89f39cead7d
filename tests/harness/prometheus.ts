import { join } from 'node:path';
import { uniqueName } from './cluster';
import { eventually, freePort, start } from './processes';
import { findTool } from './tools';

const running = [];

export function stopServers() {
  for (const child of running.splice(0)) child.kill('SIGKILL');
}

async function startServer(program, args) {
  const address = `127.0.0.1:${await freePort()}`;
  running.push(start(findTool(program), [`--web.listen-address=${address}`, ...args]).child);
  const isReady = () =>
    fetch(`http://${address}/-/ready`).then(
      ({ ok }) => ok,
      () => false,
    );
  await eventually(program, isReady);
  return `http://${address}`;
}

/** Starts a Pushgateway, and gives its URL. */
export const startGateway = () => startServer('pushgateway', ['--persistence.file=']);

/** Starts a Prometheus that scrapes a Pushgateway and evaluates rules. It gives a function that calls its API. */
export async function startPrometheus(cluster, gatewayUrl, rules) {
  const config = cluster.file({
    global: { scrape_interval: '500ms', evaluation_interval: '500ms' },
    rule_files: rules.map((each) => cluster.file(each)),
    scrape_configs: [
      {
        job_name: 'pushgateway',
        honor_labels: true,
        static_configs: [{ targets: [new URL(gatewayUrl).host] }],
      },
    ],
  });
  const data = join(cluster.address.folder, uniqueName('prometheus'));
  const url = await startServer('prometheus', [`--config.file=${config}`, `--storage.tsdb.path=${data}`]);
  return async (path, parameters = {}) => {
    const answer: any = await (
      await fetch(`${url}/api/v1/${path}?${new URLSearchParams(parameters)}`)
    ).json();
    if (answer.status !== 'success') throw new Error(`Prometheus refused ${path}: ${answer.error}`);
    return answer.data;
  };
}
