// A `node -r` preload that holds a server to 127.0.0.1. server-everything and the conformance
// suite name no host, and would otherwise listen on every interface.
const dns = require("node:dns");
const { Server } = require("node:net");

const host = "127.0.0.1";
const listen = Server.prototype.listen;

Server.prototype.listen = function listenOnLoopback(...args) {
  const [first] = args;
  const port = typeof first === "object" ? first?.port : first;
  if (!/^\d+$/.test(String(port))) {
    throw new Error(`loopback.cjs: expected a TCP port to listen on, got ${String(port)}`);
  }
  const onListening = args.find((arg) => typeof arg === "function");

  // Naming a host puts the binding off until it is looked up, and the suite reads its port at once.
  const lookup = dns.lookup;
  dns.lookup = (_, options, done = options) =>
    options?.all ? done(null, [{ address: host, family: 4 }]) : done(null, host, 4);
  try {
    return listen.call(this, { host, port: Number(port) }, onListening);
  } finally {
    dns.lookup = lookup;
  }
};
