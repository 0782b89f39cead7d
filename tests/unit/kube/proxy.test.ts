import { expect, test } from '@jest/globals';
import { proxyFromEnvironment } from '../../../src/kube/agent';

test.each([
  [{ HTTPS_PROXY: 'proxy.test:3128' }, 'http://proxy.test:3128'],
  [{ HTTPS_PROXY: 'socks5://proxy.test' }, 'socks5://proxy.test'],
  [{ HTTPS_PROXY: 'http://upper.test', https_proxy: 'http://lower.test' }, 'http://upper.test'],
  [{ HTTPS_PROXY: '', https_proxy: 'http://lower.test' }, 'http://lower.test'],
  [{ HTTP_PROXY: 'http://proxy.test' }, ''],
  [{ ALL_PROXY: 'http://all.test' }, 'http://all.test'],
  [{ ALL_PROXY: 'http://all.test', https_proxy: 'http://lower.test' }, 'http://lower.test'],
])('with %j, the proxy of an https server is "%s"', (env, proxy) => {
  expect(proxyFromEnvironment(new URL('https://api.corp.test'), env)).toBe(proxy);
});

test.each([
  ['corp.test', 'api.corp.test', 'directly'],
  ['corp.test', 'corp.test', 'directly'],
  ['corp.test', 'notcorp.test', 'through the proxy'],
  ['.corp.test', 'api.corp.test', 'directly'],
  ['.corp.test', 'corp.test', 'through the proxy'],
  ['*.corp.test', 'api.corp.test', 'directly'],
  ['other.test, CORP.test', 'api.corp.test', 'directly'],
  ['other.test,*', '192.0.2.7', 'directly'],
  ['corp.test:443', 'api.corp.test', 'directly'],
  ['corp.test:443', 'api.corp.test:6443', 'through the proxy'],
  ['192.0.2.7', '192.0.2.7:6443', 'directly'],
  ['192.0.2.7:443', '192.0.2.7:6443', 'through the proxy'],
  ['192.0.2.0/24', '192.0.2.7', 'directly'],
  ['192.0.2.0/30', '192.0.2.7', 'through the proxy'],
  ['192.0.2.0/99,192.0.2.0/', '192.0.2.7', 'through the proxy'],
  ['2.7', '192.0.2.7', 'through the proxy'],
  ['2001:db8::/32', '[2001:db8::1]', 'directly'],
  ['2001:db8:0::1', '[2001:db8::1]', 'directly'],
  ['[2001:db8::1]:6443', '[2001:db8::1]:6443', 'directly'],
  ['', 'localhost', 'directly'],
  ['', '127.0.0.2', 'directly'],
  ['', '[::1]', 'directly'],
])('with NO_PROXY="%s", %s is reached %s', (NO_PROXY, host, way) => {
  const proxy = proxyFromEnvironment(new URL(`https://${host}`), { HTTPS_PROXY: 'proxy.test', NO_PROXY });
  expect(proxy ? 'through the proxy' : 'directly').toBe(way);
});
