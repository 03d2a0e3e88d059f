using System;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading.Tasks;

namespace Idlewell
{
    /// <summary>Posts JSON, with a bearer token unless that is null. It throws only if no answer comes.</summary>
    internal delegate Task<HttpAnswer> Poster(string url, string? token, string body);

    internal readonly struct HttpAnswer
    {
        public HttpAnswer(long status, string body)
        {
            Status = status;
            Body = body;
        }

        public long Status { get; }

        public string Body { get; }
    }

    internal static class Http
    {
        public const int Ok = 200;

        /// <summary>It outlasts the time for which a server tries a store.</summary>
        public const int TimeoutSeconds = 30;

        public static async Task<HttpAnswer> Post(string url, string? token, string body)
        {
            using var client = new HttpClient { Timeout = TimeSpan.FromSeconds(TimeoutSeconds) };
            if (token != null)
            {
                client.DefaultRequestHeaders.Authorization = new AuthenticationHeaderValue("Bearer", token);
            }
            using var content = new StringContent(body, Encoding.UTF8, "application/json");
            using var response = await client.PostAsync(url, content).ConfigureAwait(false);
            var text = await response.Content.ReadAsStringAsync().ConfigureAwait(false);
            return new HttpAnswer((long)response.StatusCode, text);
        }
    }
}
