using System;

namespace Idlewell
{
    /// <summary>
    /// One connection to the server, as a stream of bytes. It starts to connect when it is made. No member may block,
    /// and all are called on the thread of <see cref="Player.Update"/>.
    /// </summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Sends bytes after all earlier ones. It is called only once something has been received.</summary>
        void Send(byte[] data);

        /// <summary>
        /// Gives the next bytes that have come, or null. Once it has given all and the connection has ended, it throws
        /// an <see cref="System.IO.IOException"/>.
        /// </summary>
        byte[]? Receive();
    }
}
