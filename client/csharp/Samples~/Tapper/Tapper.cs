#nullable enable
using System.Linq;
using System.Threading.Tasks;
using Idlewell;
using Idlewell.Unity;
using UnityEngine;

/// <summary>
/// Put this on any object of an empty scene. It plays the first content of whichever game the server runs.
/// </summary>
public sealed class Tapper : MonoBehaviour
{
    [SerializeField]
    private string url = "ws://127.0.0.1:8001";

    [SerializeField]
    private string guestUrl = "http://127.0.0.1:8002/guest";

    private Player? player;
    private Presence? presence;
    private Estimate? estimate;
    private string message = "";

    private void Start()
    {
        player = new Player(UnityPlatform.GuestOptions(url, guestUrl));
        player.Failed += Debug.LogWarning;
        player.Welcome += Greet;
        presence = new Presence(player);
    }

    private void Update()
    {
        player?.Update();
        estimate = player?.Estimate();
    }

    private void OnApplicationPause(bool isPaused)
    {
        if (presence != null)
        {
            presence.IsVisible = !isPaused;
        }
    }

    private void OnDestroy() => player?.Dispose();

    private void OnGUI()
    {
        GUILayout.Label($"{player?.Status}. {player?.Pending.Count} actions wait. {message}");
        if (player == null || estimate == null
            || !estimate.State.Instances.TryGetValue(player.Rules.FirstContent, out var shown))
        {
            return;
        }
        var content = player.Rules.Contents[shown.Content];
        var moving = estimate.Frame.Instances[player.Rules.FirstContent];
        GUILayout.Label($"{moving.Balances}  {estimate.Frame.Balances}");
        foreach (var (id, offer) in content.Offers.Where(entry => entry.Value.Charges > 1))
        {
            GUI.enabled = true;
            if (GUILayout.Button(offer.Name ?? id))
            {
                Watch(player.Redeem(id));
            }
        }
        foreach (var (id, generator) in shown.Generators.Where(entry => entry.Value.Price != null))
        {
            GUI.enabled = moving.Affords(generator.Price!) && !shown.Locked.ContainsKey(id);
            if (GUILayout.Button($"{id} ×{generator.Count.ToShortString()}: buy one for {generator.Price}"))
            {
                Watch(player.Buy(id));
            }
        }
    }

    private void Greet(Report report)
    {
        if (!report.Brief)
        {
            message = $"Welcome back! You earned {report.EarnedAway}.";
        }
    }

    // The estimate shows an action at once, and takes it back after a refusal. Only the reason is left to tell.
    private async void Watch(Task<Outcome> action)
    {
        try
        {
            await action;
        }
        catch (RefusalException refusal)
        {
            message = refusal.Code == "cannot_afford" ? "You cannot afford that yet." : "That is not possible now.";
        }
        catch (UnsettledException)
        {
            // The app is closing. The outbox sends the action at the next start.
        }
    }
}
