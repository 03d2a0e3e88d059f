#if UNITY_WEBGL && !UNITY_EDITOR
using System.IO;
using System.Runtime.InteropServices;

namespace Idlewell.Unity
{
    /// <summary>
    /// The browser's own WebSocket, through Idlewell.jslib. It is polled, so nothing calls back into C#.
    /// </summary>
    internal sealed class WebGLTransport : ITransport
    {
        private readonly int socket;

        public WebGLTransport(string url) => socket = IdlewellSocketOpen(url);

        public void Send(byte[] data) => IdlewellSocketSend(socket, data, data.Length);

        public byte[]? Receive()
        {
            var length = IdlewellSocketPeek(socket);
            if (length < 0)
            {
                throw new IOException("the connection has ended");
            }
            if (length == 0)
            {
                return null;
            }
            var data = new byte[length];
            IdlewellSocketTake(socket, data);
            return data;
        }

        public void Dispose() => IdlewellSocketClose(socket);

        [DllImport("__Internal")]
        private static extern int IdlewellSocketOpen(string url);

        [DllImport("__Internal")]
        private static extern void IdlewellSocketSend(int socket, byte[] data, int length);

        [DllImport("__Internal")]
        private static extern int IdlewellSocketPeek(int socket);

        [DllImport("__Internal")]
        private static extern void IdlewellSocketTake(int socket, [Out] byte[] data);

        [DllImport("__Internal")]
        private static extern void IdlewellSocketClose(int socket);
    }
}
#endif
