using System;
using System.IO;
using System.Text;
using System.Threading.Tasks;
using UnityEngine;
using UnityEngine.Networking;

namespace Idlewell.Unity
{
    /// <summary>The transport, storage and sign-in that work on the platform of this build.</summary>
    public static class UnityPlatform
    {
        /// <summary>Gives the options of a guest, whose secret, outbox and rules are kept on this device.</summary>
        public static PlayerOptions GuestOptions(string url, string guestUrl)
        {
            var storage = Storage();
            var token = GuestToken(guestUrl, Guest.Secret(storage));
            return new PlayerOptions { Url = url, Token = token, Storage = storage, Transport = Transport };
        }

        /// <summary>Gives this device's account, for the URL of a server's --http.</summary>
        public static Account Account(string httpUrl) => new Account(httpUrl, Storage(), Post);

        /// <summary>Gives the options of an account's player.</summary>
        public static PlayerOptions Options(string url, Account account) =>
            new PlayerOptions { Url = url, Token = account.Token, Storage = Storage(), Transport = Transport };

#if UNITY_WEBGL && !UNITY_EDITOR
        public static ITransport Transport(string url) => new WebGLTransport(url);

        public static IStorage Storage() => new WebGLStorage();
#else
        public static ITransport Transport(string url) => new WebSocketTransport(url);

        public static IStorage Storage() => new FolderStorage(Path.Combine(Application.persistentDataPath, "idlewell"));
#endif

        /// <summary>Is <see cref="Guest.Token"/> on UnityWebRequest, which WebGL has too.</summary>
        public static Func<Task<string>> GuestToken(string url, string secret) => Guest.Token(url, secret, Post);

        private static async Task<HttpAnswer> Post(string url, string? token, string body)
        {
            using var request = new UnityWebRequest(url, UnityWebRequest.kHttpVerbPOST)
            {
                uploadHandler = new UploadHandlerRaw(Encoding.UTF8.GetBytes(body)),
                downloadHandler = new DownloadHandlerBuffer(),
                timeout = Http.TimeoutSeconds,
            };
            request.SetRequestHeader("Content-Type", "application/json");
            if (token != null)
            {
                request.SetRequestHeader("Authorization", "Bearer " + token);
            }
            var done = new TaskCompletionSource<bool>();
            request.SendWebRequest().completed += _ => done.SetResult(true);
            await done.Task;
            if (request.responseCode == 0)
            {
                throw new IOException($"no answer from {url}: {request.error}");
            }
            return new HttpAnswer(request.responseCode, request.downloadHandler.text);
        }
    }
}
