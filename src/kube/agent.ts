import http from 'node:http';
import https from 'node:https';
import { BlockList, isIP } from 'node:net';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';
import { getProxyForUrl } from 'proxy-from-env';

/** Go programs, kubectl among them, take address ranges in NO_PROXY and never proxy loopback. */
function isExemptAddress(host: string): boolean {
  if (!isIP(host)) return host === 'localhost';
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  const exempt = new BlockList();
  for (const range of `127.0.0.0/8,::1/128,${process.env.no_proxy ?? process.env.NO_PROXY ?? ''}`.split(
    ',',
  )) {
    const [network = '', bits = ''] = range.trim().split('/');
    const isRange = isIP(network) && /^\d+$/.test(bits) && Number(bits) <= (isIP(network) === 6 ? 128 : 32);
    if (isRange) exempt.addSubnet(network, Number(bits), familyOf(network));
  }
  return exempt.check(host, familyOf(host));
}

/** The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for a URL, or an empty string. */
function proxyFromEnvironment(url: URL): string {
  const proxy = getProxyForUrl(url.href);
  return proxy && !isExemptAddress(url.hostname.replace(/^\[|\]$/g, '')) ? proxy : '';
}

/** An agent that keeps its connections open, through the proxy if there is one. */
export async function createAgent(url: URL, proxy: string = proxyFromEnvironment(url)): Promise<http.Agent> {
  const options = { keepAlive: true };
  const secure = url.protocol === 'https:';
  if (proxy === '') return secure ? new https.Agent(options) : new http.Agent(options);
  if (proxy.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // For kubectl, socks5 means that the proxy resolves the name.
    return new SocksProxyAgent(proxy.replace(/^socks5:/, 'socks5h:'), options);
  }
  return secure ? new HttpsProxyAgent({ ...options, proxy }) : new HttpProxyAgent({ ...options, proxy });
}
