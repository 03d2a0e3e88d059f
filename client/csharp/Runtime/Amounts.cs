using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Idlewell
{
    /// <summary>Amounts by item id. One that is not listed is zero.</summary>
    public sealed class Amounts : IEnumerable<KeyValuePair<string, Amount>>
    {
        private readonly Dictionary<string, Amount> byId = new Dictionary<string, Amount>();

        internal Amounts()
        {
        }

        public int Count => byId.Count;

        public Amount this[string id]
        {
            get => byId.TryGetValue(id, out var amount) ? amount : Amount.Zero;
            internal set => byId[id] = value;
        }

        public bool Lists(string id) => byId.ContainsKey(id);

        public IEnumerator<KeyValuePair<string, Amount>> GetEnumerator() => byId.GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Gives "1.25 million cash, 3 gems".</summary>
        public override string ToString() => string.Join(", ", byId.Select(e => $"{e.Value.ToShortString()} {e.Key}"));

        internal Amounts Times(BigInteger count) => Map(each => each.Times(count));

        internal Amounts Copy() => Map(each => each);

        internal Amounts Map(System.Func<Amount, Amount> change)
        {
            var result = new Amounts();
            foreach (var (id, each) in byId)
            {
                result[id] = change(each);
            }
            return result;
        }

        internal Amounts Plus(Amounts other)
        {
            var sum = Copy();
            foreach (var (id, each) in other)
            {
                sum[id] += each;
            }
            return sum;
        }
    }
}
