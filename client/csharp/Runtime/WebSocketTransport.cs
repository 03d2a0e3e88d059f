using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Idlewell
{
    /// <summary>The transport for every platform that has threads and sockets, which WebGL has not.</summary>
    public sealed class WebSocketTransport : ITransport
    {
        private const int BufferSize = 16 * 1024;

        private readonly ClientWebSocket socket = new ClientWebSocket();
        private readonly ConcurrentQueue<byte[]> received = new ConcurrentQueue<byte[]>();
        private readonly Task receiving;
        private Task sending = Task.CompletedTask;

        public WebSocketTransport(string url)
        {
            var address = new Uri(url);
            receiving = Task.Run(() => ReceiveAll(address));
        }

        public void Send(byte[] data)
        {
            // It leaves the caller's thread, so that a pause still goes out once a game engine has stopped that.
            var earlier = sending;
            sending = Task.Run(async () =>
            {
                await earlier.ConfigureAwait(false);
                var bytes = new ArraySegment<byte>(data);
                await socket.SendAsync(bytes, WebSocketMessageType.Binary, true, CancellationToken.None)
                    .ConfigureAwait(false);
            });
        }

        public byte[]? Receive()
        {
            var hasEnded = receiving.IsCompleted || sending.IsFaulted;
            if (received.TryDequeue(out var data) || !hasEnded)
            {
                return data;
            }
            var cause = receiving.Exception ?? sending.Exception;
            throw new IOException("the connection has ended", cause?.GetBaseException());
        }

        public void Dispose()
        {
            socket.Abort();
            socket.Dispose();
        }

        private async Task ReceiveAll(Uri address)
        {
            await socket.ConnectAsync(address, CancellationToken.None).ConfigureAwait(false);
            var buffer = new ArraySegment<byte>(new byte[BufferSize]);
            while (true)
            {
                var result = await socket.ReceiveAsync(buffer, CancellationToken.None).ConfigureAwait(false);
                if (result.MessageType == WebSocketMessageType.Close)
                {
                    return;
                }
                received.Enqueue(buffer.Slice(0, result.Count).ToArray());
            }
        }
    }
}
