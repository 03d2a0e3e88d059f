#if UNITY_WEBGL && !UNITY_EDITOR
using System.IO;
using System.Runtime.InteropServices;

namespace Idlewell.Unity
{
    /// <summary>
    /// The browser's localStorage. Unity's own files and PlayerPrefs reach the disk only some time later.
    /// </summary>
    internal sealed class WebGLStorage : IStorage
    {
        public string? Load(string key) => IdlewellStorageLoad(key);

        public void Save(string key, string value)
        {
            if (IdlewellStorageSave(key, value) == 0)
            {
                throw new IOException("the browser's storage is blocked or full");
            }
        }

        [DllImport("__Internal")]
        private static extern string? IdlewellStorageLoad(string key);

        [DllImport("__Internal")]
        private static extern int IdlewellStorageSave(string key, string value);
    }
}
#endif
