using System.IO;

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
            File.WriteAllText(draft, value);
            if (File.Exists(path))
            {
                File.Replace(draft, path, null);
            }
            else
            {
                File.Move(draft, path);
            }
        }
    }
}
