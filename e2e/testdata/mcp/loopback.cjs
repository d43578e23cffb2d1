// server-everything listens on every interface, at a fixed port. This keeps it
// to a free port on loopback, and prints the address as the first line of stderr.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.error(`http://127.0.0.1:${this.address().port}/mcp`));
};
