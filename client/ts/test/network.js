import { wsconnect } from "@nats-io/nats-core";
import WebSocket from "ws";

export { WebSocket, WebSocketServer } from "ws";

/** A real connection that notes each request, and loses the incoming messages that `lose` picks. */
export function lossyNetwork() {
  const network = {
    sent: [],
    lose: () => false,
    async connect(options) {
      const connection = await wsconnect({ ...options, wsFactory: async (url) => ({ socket: new WebSocket(url), encrypted: false }) });
      const publish = connection.publish.bind(connection);
      const subscribe = connection.subscribe.bind(connection);
      connection.publish = (subject, body, options) => {
        network.sent.push(JSON.parse(Buffer.from(body)));
        publish(subject, body, options);
      };
      connection.subscribe = (subject, options) => {
        const subscription = subscribe(subject, options);
        const deliver = subscription.callback.bind(subscription);
        subscription.callback = (error, message) => {
          if (error || !network.lose(subject.startsWith("_INBOX.") ? "reply" : "live", message.string())) deliver(error, message);
        };
        return subscription;
      };
      return connection;
    },
  };
  return network;
}
