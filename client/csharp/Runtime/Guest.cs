using System;
using System.Security.Cryptography;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>Signs in at a server's /guest URL. The same secret always gives the same player.</summary>
    public static class Guest
    {
        private const string SecretKey = "idlewell.secret";
        private const int SecretBytes = 32;

        /// <summary>
        /// Gives this device's secret, which it makes and stores the first time. Whoever has it is the player.
        /// </summary>
        public static string Secret(IStorage storage) => storage.Load(SecretKey) ?? NewSecret(storage);

        /// <summary>
        /// Gives a <see cref="PlayerOptions.Token"/>. A WebGL build has no HttpClient, and uses UnityPlatform's.
        /// </summary>
        public static Func<Task<string>> Token(string url, string secret) => Token(url, secret, Http.Post);

        internal static string NewSecret(IStorage storage)
        {
            var bytes = new byte[SecretBytes];
            using var random = RandomNumberGenerator.Create();
            random.GetBytes(bytes);
            var secret = Convert.ToBase64String(bytes);
            storage.Save(SecretKey, secret);
            return secret;
        }

        internal static Func<Task<string>> Token(string url, string secret, Poster post) => async () =>
        {
            var answer = await post(url, null, new JObject { ["secret"] = secret }.Write());
            return answer.Status == Http.Ok
                ? JsonReading.Parse(answer.Body).Text("token")
                : throw new SignInException(answer.Status, answer.Body.Trim());
        };
    }
}
