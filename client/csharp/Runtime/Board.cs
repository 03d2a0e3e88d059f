using System.Collections.Generic;
using Newtonsoft.Json.Linq;

namespace Idlewell
{
    /// <summary>A part of one round of a leaderboard. On a board with groups, it is of one group.</summary>
    public sealed class Board
    {
        internal Board(JToken json)
        {
            Name = json.Text("name");
            Round = json.Number("round");
            Ends = json.Number("ends");
            Final = json.Flag("final");
            Earlier = json.Number("earlier");
            Group = json.Number("group");
            Groups = json.Number("groups");
            Players = json.Number("players");
            Top = json.List("top", row => new Row(row));
            Own = json["own"] is JObject own ? new Row(own) : null;
            Around = json.List("around", row => new Row(row));
        }

        public string Name { get; }

        /// <summary>When the round began. It is 0 for all time.</summary>
        public long Round { get; }

        /// <summary>When it closes. It is 0 for all time.</summary>
        public long Ends { get; }

        /// <summary>The round has closed, and its ranks will not change.</summary>
        public bool Final { get; }

        /// <summary>How many rounds before it can be read.</summary>
        public long Earlier { get; }

        /// <summary>The one shown, counting from 1, or 0 on a board that has none.</summary>
        public long Group { get; }

        public long Groups { get; }

        /// <summary>How many are ranked together.</summary>
        public long Players { get; }

        public IReadOnlyList<Row> Top { get; }

        /// <summary>Null if the player is not among them. <see cref="Around"/> has their row too.</summary>
        public Row? Own { get; }

        public IReadOnlyList<Row> Around { get; }

        /// <summary>A player on a board.</summary>
        public sealed class Row
        {
            internal Row(JToken json)
            {
                Rank = json.Number("rank");
                Player = json.Text("player");
                Name = (string?)json["name"];
                Score = json.Amount("score");
                At = json.Number("at");
            }

            /// <summary>1 more than the number of higher scores.</summary>
            public long Rank { get; }

            public string Player { get; }

            /// <summary>The key "name" of their data. Another player wrote it, so show it without rich text.</summary>
            public string? Name { get; }

            public Amount Score { get; }

            /// <summary>When they had that score.</summary>
            public long At { get; }
        }
    }
}
