using System;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>The game said no. Match on <see cref="Code"/>, as the message may change.</summary>
    public sealed class RefusalException : Exception
    {
        internal RefusalException(JToken json)
            : base(json.Text("message"))
        {
            Code = json.Text("code");
            Missing = json.Amounts("missing");
            Index = (int?)json["index"];
        }

        internal RefusalException(string code, string message)
            : this(new JObject { ["code"] = code, ["message"] = message })
        {
        }

        /// <summary>Such as "cannot_afford". Later releases may add codes.</summary>
        public string Code { get; }

        /// <summary>For "locked", how much of each requirement is lacking.</summary>
        public Amounts Missing { get; }

        /// <summary>For an atomic batch, the action that was refused.</summary>
        public int? Index { get; }

        /// <summary>For "already_linked", the two players.</summary>
        public Conflict? Conflict { get; internal set; }
    }

    /// <summary>
    /// No answer came in time. Send the action again with <see cref="Id"/> to find out if it happened.
    /// </summary>
    public sealed class UnsettledException : Exception
    {
        internal UnsettledException(string? id)
            : base("no answer from the game" + (id == null ? "" : $", so request \"{id}\" may or may not have happened"))
        {
            Id = id;
        }

        public string? Id { get; }
    }

    /// <summary>Guest sign-in answered with an HTTP error. 429 means too many attempts.</summary>
    public sealed class SignInException : Exception
    {
        internal SignInException(long status, string detail)
            : base($"guest sign-in failed with status {status}: {detail}")
        {
            Status = status;
        }

        public long Status { get; }
    }
}
