using System;
using System.Diagnostics;

namespace Idlewell
{
    /// <summary>Milliseconds that never go back, whatever the device's clock does.</summary>
    internal sealed class Clock
    {
        private readonly Stopwatch watch = Stopwatch.StartNew();
        private readonly Random random = new Random(Guid.NewGuid().GetHashCode());

        public long Now => watch.ElapsedMilliseconds;

        /// <summary>
        /// Gives the end of a pause of half to all of a length, so that a crowd does not retry in step.
        /// </summary>
        public long AfterAbout(long length) => Now + (long)(length * (0.5 + (random.NextDouble() / 2)));
    }
}
