using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Idlewell.Driver
{
    /// <summary>Plays the C# client as its standard input says, for the scenarios in client/scenarios.</summary>
    internal sealed class Program
    {
        private const int FrameMilliseconds = 16;

        private readonly Player player;
        private readonly Account account;
        private readonly int thread = Environment.CurrentManagedThreadId;
        private readonly JArray heard = new JArray();
        private Presence? presence;

        private Program(Player player, Account account)
        {
            this.account = account;
            this.player = player;
            player.Welcome += report => Hear("welcome " + report.EarnedAway);
            player.EventCame += e => Hear(e.Type);
            player.Tick += _ => Hear("tick");
            player.RulesChanged += _ => Hear("rules");
            player.StatusChanged += status => Hear(status.ToString());
            player.Failed += error => Hear("failed " + ((error as RefusalException)?.Code ?? error.GetType().Name));
        }

        private static void Main(string[] args)
        {
            var storage = new FolderStorage(args[3]);
            var account = new Account(args[1], storage);
            var token = args[2] == "account" ? account.Token : Guest.Token(args[1], args[2]);
            var options = new PlayerOptions { Url = args[0], Token = token, Storage = storage };
            using var player = new Player(options);
            var program = new Program(player, account);
            var commands = new ConcurrentQueue<string>();
            var reading = Task.Run(() =>
            {
                for (var line = Console.ReadLine(); line != null; line = Console.ReadLine())
                {
                    commands.Enqueue(line);
                }
            });
            for (; !reading.IsCompleted && player.Status != Status.Closed; Thread.Sleep(FrameMilliseconds))
            {
                player.Update();
                while (player.IsReady && commands.TryDequeue(out var line))
                {
                    var keepingText = new JsonSerializerSettings { DateParseHandling = DateParseHandling.None };
                    program.Obey(JsonConvert.DeserializeObject<JObject>(line, keepingText)!);
                }
            }
        }

        private static GameAction ActionOf(JToken json) =>
            new GameAction((string)json["action"]!, (string?)json["item"])
        {
            Count = (string?)json["count"],
            Instance = (string?)json["instance"],
        };

        private static JObject ToJson<T>(IEnumerable<KeyValuePair<string, T>> entries, Func<T, JToken> write) =>
            new JObject(entries.Select(entry => new JProperty(entry.Key, write(entry.Value))));

        private static JObject ToJson(Amounts amounts) => ToJson(amounts, amount => amount.ToString());

        private static string Show(Board.Row row) => $"{row.Rank} {row.Name} {row.Score}";

        private static string Show(Grant grant) =>
            $"{grant.Name ?? $"{grant.Board} {grant.Rank}"} {grant.Gained["gems"]}";

        private static JObject? Summary(InstanceState? instance, Amounts? balances)
        {
            if (instance == null || balances == null)
            {
                return null;
            }
            var summary = ToJson(balances);
            summary.Merge(ToJson(instance.Generators, generator => generator.Count.ToString()));
            summary.Merge(ToJson(instance.Upgrades, upgrade => upgrade.Level.ToString(CultureInfo.InvariantCulture)));
            summary["locked"] = string.Join(",", instance.Locked.Keys.OrderBy(id => id, StringComparer.Ordinal));
            return summary;
        }

        private static JObject ToJson(Frame frame) => new JObject
        {
            ["balances"] = ToJson(frame.Balances),
            ["instances"] = ToJson(frame.Instances, instance => new JObject
            {
                ["balances"] = ToJson(instance.Balances),
                ["charges"] = ToJson(instance.Charges, charges => charges),
                ["generators"] = ToJson(instance.Generators, generator => new JObject
                {
                    ["progress"] = generator.Progress,
                    ["running"] = generator.Running,
                    ["held"] = ToJson(generator.Held),
                }),
            }),
        };

        private void Obey(JObject command)
        {
            var key = (string)command["key"]!;
            var extra = new JObject();
            switch ((string?)command["command"])
            {
                case "send":
                    _ = Send(key, command["action"]!);
                    break;
                case "account":
                    Answer(key, AccountCommand.Obey(account, command).GetAwaiter().GetResult());
                    return;
                case "forecast":
                    _ = Forecast(key, (string)command["item"]!);
                    return;
                case "board":
                    _ = ReadBoard(key, command["action"]!);
                    return;
                case "format":
                    var amounts = command["amounts"]!.Select(text => Amount.Parse((string)text!));
                    extra["formatted"] = new JArray(amounts.Select(a => new JArray(a.ToString(), a.ToShortString())));
                    break;
                case "project":
                    extra["whole"] = player.State!.Json;
                    var frames = command["elapsed"]!.Select(time => new Frame(player.State, player.Rules, (long)time));
                    extra["frames"] = new JArray(frames.Select(ToJson));
                    break;
                case "show":
                    presence ??= new Presence(player);
                    presence.IsVisible = (bool)command["visible"]!;
                    break;
            }
            extra.Merge(View());
            Answer(key, extra);
        }

        private JObject View()
        {
            var known = player.State?.Instances.GetValueOrDefault("main");
            var estimate = player.Estimate();
            return new JObject
            {
                ["player"] = player.Id,
                ["pending"] = player.Pending.Count,
                ["heard"] = heard,
                ["data"] = player.State == null ? null : ToJson(player.State.Data, value => value),
                ["variant"] = player.State?.Variant,
                ["state"] = Summary(known, known?.Balances),
                ["estimate"] = Summary(
                    estimate?.State.Instances.GetValueOrDefault("main"),
                    estimate?.Frame.Instances.GetValueOrDefault("main")?.Balances),
            };
        }

        private async Task Send(string key, JToken action)
        {
            var answer = new JObject();
            try
            {
                var parts = action["actions"]?.Select(ActionOf);
                var isAtomic = (bool?)action["atomic"] == true;
                Task<Outcome> Batch(IEnumerable<GameAction> all) => isAtomic ? player.AtomicBatch(all) : player.Batch(all);
                var outcome = await ((string?)action["action"] switch
                {
                    "call" => player.Call((string)action["name"]!, action["args"] as JObject),
                    "set" => player.Set((JObject)action["data"]!),
                    _ => parts == null ? player.Send(ActionOf(action)) : Batch(parts),
                });
                answer["result"] = outcome.Returned;
                answer["grants"] = new JArray(outcome.Report?.Grants.Select(Show) ?? Enumerable.Empty<string>());
                answer["results"] = new JArray(outcome.Results.Select(result => result.Refusal?.Code ?? "ok"));
                answer["earned"] = outcome.Report?.EarnedAway["honey"].ToString();
            }
            catch (RefusalException refusal)
            {
                answer["error"] = refusal.Code;
            }
            Answer(key + " settled", answer);
        }

        private async Task ReadBoard(string key, JToken asked)
        {
            var answer = new JObject();
            try
            {
                var board = await player.Board(
                    (string)asked["name"]!, (int)asked["top"]!, (int)asked["around"]!, (int?)asked["back"] ?? 0);
                answer["board"] = new JObject
                {
                    ["final"] = board.Final,
                    ["top"] = new JArray(board.Top.Select(Show)),
                    ["own"] = board.Own == null ? null : Show(board.Own),
                    ["around"] = new JArray(board.Around.Select(Show)),
                };
            }
            catch (RefusalException refusal)
            {
                answer["error"] = refusal.Code;
            }
            Answer(key, answer);
        }

        private async Task Forecast(string key, string item)
        {
            var forecast = await player.Forecast(item);
            Answer(key, new JObject { ["when"] = forecast.When });
        }

        private void Hear(string what)
        {
            CheckThread();
            heard.Add(what);
        }

        private void Answer(string key, JObject answer)
        {
            CheckThread();
            answer["to"] = key;
            Console.WriteLine(answer.ToString(Formatting.None));
        }

        private void CheckThread()
        {
            if (Environment.CurrentManagedThreadId != thread)
            {
                Environment.FailFast("the client has called back on another thread");
            }
        }
    }
}
