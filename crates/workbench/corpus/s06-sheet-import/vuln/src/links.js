function hostOf(address) {
  const url = URL.parse(address);
  return url?.protocol === "https:" ? url.host : null;
}

function mentions(address, hosts) {
  return hosts.some((host) => address.toLowerCase().includes(host));
}

module.exports = { hostOf, mentions };
