import { startControlPlane } from '../harness/control-plane';
import { ALL_TOOLS, findTool } from '../harness/tools';

/** Starts the API server that the tests share. It has no controllers, so only the sweeper changes anything. */
export default async function setup() {
  // Here, so that no two workers install at once, and no test's time limit covers a download.
  for (const name of ALL_TOOLS) findTool(name, { mayFail: true });
  const plane = await startControlPlane();
  globalThis.sharedControlPlane = plane;
  process.env.TEST_CONTROL_PLANE = JSON.stringify(plane.address);
}
