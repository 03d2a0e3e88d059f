// The members of Unity's API that the package uses, declared so that it can be compiled without Unity. Nothing runs them.
#pragma warning disable CS0626, CS0824, CA1716, CA1710
using System;

namespace UnityEngine
{
    public class MonoBehaviour
    {
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class SerializeField : Attribute
    {
    }

    public class AsyncOperation
    {
        public extern event Action<AsyncOperation> completed;
    }

    public static class Application
    {
        public static extern string persistentDataPath { get; }
    }

    public static class Debug
    {
        public static extern void LogWarning(object message);
    }

    public static class GUI
    {
        public static extern bool enabled { get; set; }
    }

    public static class GUILayout
    {
        public static extern void Label(string text);

        public static extern bool Button(string text);
    }
}

namespace UnityEngine.Networking
{
    public sealed class UploadHandlerRaw
    {
        public extern UploadHandlerRaw(byte[] data);
    }

    public sealed class DownloadHandlerBuffer
    {
        public extern string text { get; }
    }

    public sealed class UnityWebRequest : IDisposable
    {
        public const string kHttpVerbPOST = "POST";

        public extern UnityWebRequest(string url, string method);

        public extern UploadHandlerRaw uploadHandler { get; set; }

        public extern DownloadHandlerBuffer downloadHandler { get; set; }

        public extern int timeout { get; set; }

        public extern long responseCode { get; }

        public extern string error { get; }

        public extern void SetRequestHeader(string name, string value);

        public extern AsyncOperation SendWebRequest();

        public extern void Dispose();
    }
}
