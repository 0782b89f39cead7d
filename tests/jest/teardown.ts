export default function teardown() {
  globalThis.sharedControlPlane.stop();
}
