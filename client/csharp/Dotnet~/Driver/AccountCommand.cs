using System.Linq;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Idlewell.Driver
{
    internal static class AccountCommand
    {
        public static async Task<JObject> Obey(Account account, JObject command)
        {
            try
            {
                return await Call(account, command);
            }
            catch (RefusalException refusal)
            {
                var both = refusal.Conflict is Conflict c ? new[] { Show(c.Current), Show(c.Linked) } : null;
                return new JObject { ["error"] = refusal.Code, ["both"] = both == null ? null : new JArray(both) };
            }
        }

        private static async Task<JObject> Call(Account account, JObject command)
        {
            var idToken = (string?)command["id_token"] ?? "";
            switch ((string?)command["call"])
            {
                case "signIn":
                    return Show(await account.SignIn(idToken));
                case "link":
                    return Show(await account.Link(idToken, (string?)command["replace"]));
                case "signOut":
                    var renewal = account.Session();
                    account.SignOut();
                    await renewal;
                    return Show(await account.Session());
                case "startOver":
                    account.StartOver();
                    return Show(await account.Session());
            }
            var purchase = command["purchase"]!;
            var outcome = await account.Purchase(
                (string)purchase["store"]!, (string)purchase["product"]!, (string)purchase["token"]!);
            var gained = outcome.Events.Last().Gained["cash"];
            return new JObject { ["paid"] = gained + (outcome.Duplicate ? " before" : "") };
        }

        private static JObject Show(Session session) => new JObject { ["player"] = session.Player };

        private static string Show(PlayerProgress progress) =>
            $"{progress.Player} {progress.State?.Instances["main"].Balances["cash"]}";
    }
}
