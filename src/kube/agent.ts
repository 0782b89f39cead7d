import http from 'node:http';
import https from 'node:https';
import { BlockList, isIP } from 'node:net';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';

const LOOPBACK = ['127.0.0.0/8', '::1'];

const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, '');
const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function isInRange(address: string, range: string): boolean {
  const longest = range.includes(':') ? 128 : 32;
  const [network = '', bits = String(longest)] = range.split('/');
  if (!isIP(network) || !/^\d+$/.test(bits) || Number(bits) > longest) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), familyOf(network));
  return list.check(address, familyOf(address));
}

/** Whether one entry of NO_PROXY covers a URL. */
function isExempt(url: URL, entry: string): boolean {
  if (entry === '*') return true;
  const [, pattern = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const host = withoutBrackets(url.hostname);
  if (isIP(host)) return isInRange(host, withoutBrackets(pattern));
  if (/^[*.]/.test(pattern)) return host.endsWith(pattern.replace(/^\*/, ''));
  return host === pattern || host.endsWith(`.${pattern}`);
}

/** The proxy that the environment chooses for a URL, by the rules of Go and so of kubectl, or an empty string. */
export function proxyFromEnvironment(url: URL, env: NodeJS.ProcessEnv): string {
  const variable = (...names: string[]): string =>
    names.flatMap((name) => [env[name], env[name.toLowerCase()]]).find(Boolean) ?? '';
  const proxy = variable(url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY', 'ALL_PROXY');
  if (proxy === '' || url.hostname === 'localhost') return '';
  const entries =
    variable('NO_PROXY')
      .toLowerCase()
      .match(/[^,\s]+/g) ?? [];
  if ([...LOOPBACK, ...entries].some((entry) => isExempt(url, entry))) return '';
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** An agent serves one server and one login, so Node need not make a name from the TLS options of each request. */
class SingleServerAgent extends https.Agent {
  override getName(): string {
    return 'server';
  }
}

/** An agent that keeps its connections open, through the proxy if there is one. */
export async function createAgent(
  url: URL,
  proxy: string = proxyFromEnvironment(url, process.env),
  maxSockets = Infinity,
): Promise<http.Agent> {
  // A connection can become free just after its answer. Without the limit, the next request would open another.
  const options = { keepAlive: true, maxSockets };
  const secure = url.protocol === 'https:';
  if (proxy === '') return secure ? new SingleServerAgent(options) : new http.Agent(options);
  if (proxy.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // For kubectl, socks5 means that the proxy resolves the name.
    return new SocksProxyAgent(proxy.replace(/^socks5:/, 'socks5h:'), options);
  }
  return secure ? new HttpsProxyAgent({ ...options, proxy }) : new HttpProxyAgent({ ...options, proxy });
}
