using System.IO;
using System.Text;

namespace Idlewell
{
    /// <summary>
    /// Keeps text on the device. One <see cref="Player"/> at a time may use it for a player. A key has only letters,
    /// digits, dots, - and _.
    /// </summary>
    public interface IStorage
    {
        /// <summary>Gives null for a key that was never saved.</summary>
        string? Load(string key);

        /// <summary>It must leave the old value or the new one, should the app be killed.</summary>
        void Save(string key, string value);
    }

    /// <summary>A storage with a file for each key. The folder is made when it is first needed.</summary>
    public sealed class FolderStorage : IStorage
    {
        private readonly string folder;

        public FolderStorage(string folder) => this.folder = folder;

        public string? Load(string key)
        {
            var path = Path.Combine(folder, key);
            return File.Exists(path) ? File.ReadAllText(path) : null;
        }

        public void Save(string key, string value)
        {
            var path = Path.Combine(folder, key);
            var draft = path + ".new";
            Directory.CreateDirectory(folder);
            var isNew = !File.Exists(path);
            using (var file = File.Create(draft))
            {
                file.Write(Encoding.UTF8.GetBytes(value));

                // What is written once, as a guest's secret is, must outlive a power cut. A tap cannot wait for the disk.
                file.Flush(flushToDisk: isNew);
            }
            if (isNew)
            {
                File.Move(draft, path);
            }
            else
            {
                File.Replace(draft, path, null);
            }
        }
    }
}
