using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>
    /// Reads the protocol's JSON as a tree. Nothing goes through the serializer, whose reflection IL2CPP strips.
    /// </summary>
    internal static class JsonReading
    {
        public static JObject Parse(string text)
        {
            // Left alone, the reader would turn text that looks like a date into one.
            using var reader = new JsonTextReader(new StringReader(text)) { DateParseHandling = DateParseHandling.None };
            return JObject.Load(reader);
        }

        public static string Write(this JToken json) => json.ToString(Formatting.None, Array.Empty<JsonConverter>());

        /// <summary>Applies a JSON merge patch (RFC 7386) in place.</summary>
        public static JObject Patch(this JObject target, JObject patch)
        {
            foreach (var member in patch.Properties())
            {
                if (member.Value.Type == JTokenType.Null)
                {
                    target.Remove(member.Name);
                }
                else if (member.Value is JObject inner && target[member.Name] is JObject old)
                {
                    old.Patch(inner);
                }
                else
                {
                    target[member.Name] = member.Value;
                }
            }
            return target;
        }

        public static JObject With(this JObject json, string key, JToken? value)
        {
            if (value != null && !(value is JValue { Value: null }))
            {
                json[key] = value;
            }
            return json;
        }

        public static string Text(this JToken json, string key) => (string?)json[key] ?? "";

        public static long Number(this JToken json, string key) => (long?)json[key] ?? 0;

        public static bool Flag(this JToken json, string key) => (bool?)json[key] ?? false;

        public static Amount Amount(this JToken json, string key) => Idlewell.Amount.Parse((string?)json[key] ?? "0");

        public static Amounts Amounts(this JToken json, string key) => ToAmounts(json[key]);

        public static Amounts? AmountsOrNull(this JToken json, string key) =>
            json[key] is JObject found ? ToAmounts(found) : null;

        public static Amounts ToAmounts(JToken? json)
        {
            var amounts = new Amounts();
            foreach (var member in Members(json))
            {
                amounts[member.Name] = Idlewell.Amount.Parse((string)member.Value!);
            }
            return amounts;
        }

        public static Dictionary<string, T> Map<T>(this JToken json, string key, Func<JToken, T> read) =>
            Members(json[key]).ToDictionary(member => member.Name, member => read(member.Value));

        public static Dictionary<string, long> Times(this JToken json, string key) => json.Map(key, at => (long)at);

        public static List<T> List<T>(this JToken json, string key, Func<JToken, T> read) =>
            (json[key] as JArray ?? Enumerable.Empty<JToken>()).Select(read).ToList();

        public static List<string> Ids(this JToken json, string key) => json.List(key, id => (string)id!);

        public static T? Find<T>(this IReadOnlyDictionary<string, T> map, string id)
            where T : class => map.TryGetValue(id, out var found) ? found : null;

        private static IEnumerable<JProperty> Members(JToken? json) =>
            (json as JObject)?.Properties() ?? Enumerable.Empty<JProperty>();
    }
}
