using System;
using System.Linq;
using System.Text;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>Whom a token names. Only the server checks its signature.</summary>
    internal sealed class Token
    {
        private const int LongestId = 64;

        private readonly long expires;

        public Token(string text)
        {
            var claims = ReadClaims(text);
            var audience = claims["aud"] is JArray list ? list.FirstOrDefault() : claims["aud"];
            Text = text;
            Game = CheckId((string?)audience ?? "");
            Player = CheckId(claims.Text("sub"));
            expires = claims.Number("exp");
        }

        public string Text { get; }

        public string Game { get; }

        public string Player { get; }

        public bool HasExpired => expires <= DateTimeOffset.UtcNow.ToUnixTimeSeconds();

        /// <summary>An id becomes part of a subject, and of a file's name.</summary>
        public static string CheckId(string id)
        {
            static bool IsAllowed(char c) => c == '_' || c == '-' || (c < 128 && char.IsLetterOrDigit(c));
            if (id.Length == 0 || id.Length > LongestId || !id.All(IsAllowed))
            {
                throw new FormatException($"the id \"{id}\" of a game or a player is not 1 to 64 of A-Z a-z 0-9 _ -");
            }
            return id;
        }

        private static JObject ReadClaims(string text)
        {
            var base64 = (text.Split('.').ElementAtOrDefault(1) ?? "").Replace('-', '+').Replace('_', '/');
            try
            {
                var bytes = Convert.FromBase64String(base64.PadRight((base64.Length + 3) / 4 * 4, '='));
                return JsonReading.Parse(Encoding.UTF8.GetString(bytes));
            }
            catch (Exception error) when (error is FormatException || error is JsonException)
            {
                throw new FormatException("the token is not a JWT", error);
            }
        }
    }
}
