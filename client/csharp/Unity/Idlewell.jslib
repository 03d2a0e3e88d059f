// The browser's side of WebGLTransport and WebGLStorage. Older versions of Unity take only ES5 here.
var IdlewellLibrary = {
  $idlewell: {
    sockets: {},
    opened: 0,
    isSecondTab: false,
    // Tabs share localStorage, so only the first keeps its outbox there. That of any other outlives only a reload.
    claimOutbox: function () {
      if (!navigator.locks) return;
      navigator.locks.request("idlewell.outbox", { ifAvailable: true }, function (lock) {
        idlewell.isSecondTab = !lock;
        return lock && new Promise(function () {});
      });
    },
    storageOf: function (key) {
      return idlewell.isSecondTab && key.indexOf("idlewell.outbox.") === 0 ? sessionStorage : localStorage;
    },
  },

  IdlewellSocketOpen: function (url) {
    if (idlewell.opened === 0) idlewell.claimOutbox();
    var entry = { socket: null, received: [], hasEnded: false };
    try {
      entry.socket = new WebSocket(UTF8ToString(url));
      entry.socket.binaryType = "arraybuffer";
      entry.socket.onmessage = function (message) {
        if (message.data.byteLength > 0) entry.received.push(new Uint8Array(message.data));
      };
      entry.socket.onclose = function () {
        entry.hasEnded = true;
      };
    } catch (error) {
      console.error(error);
      entry.hasEnded = true;
    }
    idlewell.sockets[++idlewell.opened] = entry;
    return idlewell.opened;
  },

  IdlewellSocketSend: function (id, data, length) {
    var socket = idlewell.sockets[id].socket;
    if (socket.readyState === WebSocket.OPEN) socket.send(HEAPU8.slice(data, data + length));
  },

  // Gives the length of the next message, 0 if there is none yet, and -1 if none will come.
  IdlewellSocketPeek: function (id) {
    var entry = idlewell.sockets[id];
    if (entry.received.length > 0) return entry.received[0].length;
    return entry.hasEnded ? -1 : 0;
  },

  IdlewellSocketTake: function (id, data) {
    HEAPU8.set(idlewell.sockets[id].received.shift(), data);
  },

  IdlewellSocketClose: function (id) {
    var entry = idlewell.sockets[id];
    delete idlewell.sockets[id];
    if (entry && entry.socket) entry.socket.close();
  },

  // Gives a null pointer for a key that is not there. The caller frees any other.
  IdlewellStorageLoad: function (key) {
    var name = UTF8ToString(key);
    var value = null;
    try {
      value = idlewell.storageOf(name).getItem(name);
    } catch (error) {
      console.error(error);
    }
    if (value === null) return 0;
    var size = lengthBytesUTF8(value) + 1;
    var text = _malloc(size);
    stringToUTF8(value, text, size);
    return text;
  },

  IdlewellStorageSave: function (key, value) {
    var name = UTF8ToString(key);
    try {
      idlewell.storageOf(name).setItem(name, UTF8ToString(value));
      return 1;
    } catch (error) {
      console.error(error);
      return 0;
    }
  },
};

autoAddDeps(IdlewellLibrary, "$idlewell");
mergeInto(LibraryManager.library, IdlewellLibrary);
