using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>Keeps unsettled actions in the device's storage, if there is one.</summary>
    internal sealed class Outbox
    {
        private const int Format = 1;

        // It is short, as each event has the name, which need only differ from the player's other devices.
        private const int DeviceLength = 8;

        private readonly IStorage? storage;
        private readonly string key;

        public Outbox(IStorage? storage, string game, string player)
        {
            this.storage = storage;
            key = $"idlewell.outbox.{game}.{player}";
            var stored = Load();
            Device = (string?)stored["device"] ?? Guid.NewGuid().ToString("N").Substring(0, DeviceLength);
            Found = stored.List("actions", json => new Entry(GameAction.FromJson(json["request"]!), long.MaxValue)
            {
                Sending = (string?)json["sending"],
                Joins = json.Flag("joins"),
                IsRestored = true,
            });
            Save(Found);
        }

        public string Device { get; }

        /// <summary>What was unsettled when the app last ended.</summary>
        public List<Entry> Found { get; }

        public void Save(IEnumerable<Entry> entries)
        {
            var kept = new JArray(entries.Where(entry => !entry.Action.IsPresence).Select(ToJson));
            storage?.Save(key, new JObject { ["format"] = Format, ["device"] = Device, ["actions"] = kept }.Write());
        }

        private static JObject ToJson(Entry entry) =>
            new JObject { ["request"] = entry.Action.ToJson(), ["joins"] = entry.Joins }.With("sending", entry.Sending);

        private static JObject? Parse(string text)
        {
            try
            {
                return JsonReading.Parse(text);
            }
            catch (JsonException)
            {
                return null;
            }
        }

        private JObject Load()
        {
            var text = storage?.Load(key);
            var stored = Parse(text ?? "");
            if (text != null && stored == null)
            {
                // No player could mend it, so it is set aside.
                storage?.Save(key + ".damaged", text);
            }
            var format = (long?)stored?["format"] ?? Format;
            if (format != Format)
            {
                throw new InvalidDataException($"{key} has the format {format}, which is of a later client");
            }
            return stored ?? new JObject();
        }
    }
}
