using System;
using System.Net.Http;
using System.Security.Cryptography;
using System.Text;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>Signs in at a server's /guest URL. The same secret always gives the same player.</summary>
    public static class Guest
    {
        internal const int TimeoutSeconds = 15;

        private const string SecretKey = "idlewell.secret";
        private const int SecretBytes = 32;
        private const int Ok = 200;

        /// <summary>
        /// Gives this device's secret, which it makes and stores the first time. Whoever has it is the player.
        /// </summary>
        public static string Secret(IStorage storage)
        {
            var secret = storage.Load(SecretKey);
            if (secret == null)
            {
                var bytes = new byte[SecretBytes];
                using var random = RandomNumberGenerator.Create();
                random.GetBytes(bytes);
                secret = Convert.ToBase64String(bytes);
                storage.Save(SecretKey, secret);
            }
            return secret;
        }

        /// <summary>
        /// Gives a <see cref="PlayerOptions.Token"/>. A WebGL build has no HttpClient, and uses UnityPlatform's.
        /// </summary>
        public static Func<Task<string>> Token(string url, string secret) => async () =>
        {
            using var client = new HttpClient { Timeout = TimeSpan.FromSeconds(TimeoutSeconds) };
            using var body = new StringContent(Request(secret), Encoding.UTF8, "application/json");
            using var response = await client.PostAsync(url, body).ConfigureAwait(false);
            return ReadToken((long)response.StatusCode, await response.Content.ReadAsStringAsync().ConfigureAwait(false));
        };

        internal static string Request(string secret) => new JObject { ["secret"] = secret }.Write();

        internal static string ReadToken(long status, string body) =>
            status == Ok ? JsonReading.Parse(body).Text("token") : throw new SignInException(status, body.Trim());
    }
}
