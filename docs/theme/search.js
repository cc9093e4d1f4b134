// The search takes a leading dash to mean "without this word", so `--resegment` would find nothing.
// The theme has no setting for that, so the dashes are removed as the query goes to its worker.
const send = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (message) {
  const isQuery = typeof message.data === "string";
  send.call(this, isQuery ? { ...message, data: message.data.replace(/(^|\s)-+/g, "$1") } : message);
};
