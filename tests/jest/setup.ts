import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CONTROL_PLANE_TOOLS, startControlPlane } from '../harness/control-plane';
import { describeMissing, provideTools } from '../harness/missing-programs';

/** Tests that need no server still need a folder for their files. */
function folderWithoutServer() {
  const folder = mkdtempSync(join(tmpdir(), 'sweeper-files-'));
  return { address: { folder, tokens: {} }, stop: () => rmSync(folder, { recursive: true }) };
}

/** Starts the API server that the tests share. It has no controllers, so only the sweeper changes anything. */
export default async function setup() {
  // Here, so that no two workers install at once, and no test's time limit covers a download.
  const missing = provideTools();
  process.env.TEST_MISSING_PROGRAMS = JSON.stringify(missing);
  globalThis.missingProgramsText = Object.keys(missing).length > 0 ? describeMissing(missing) : undefined;

  const canStart = CONTROL_PLANE_TOOLS.every((name) => !missing[name]);
  const plane = canStart ? await startControlPlane() : folderWithoutServer();
  globalThis.sharedControlPlane = plane;
  process.env.TEST_CONTROL_PLANE = JSON.stringify(plane.address);
}
