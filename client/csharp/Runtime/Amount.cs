using System;
using System.Globalization;
using System.Linq;
using System.Numerics;

namespace Idlewell
{
    /// <summary>An exact amount, count or factor, with six decimal places and no upper bound.</summary>
    public readonly struct Amount : IEquatable<Amount>, IComparable<Amount>
    {
        private const int Places = 6;
        private const int PerUnit = 1_000_000;

        private static readonly string[] ScaleNames =
        {
            "million", "billion", "trillion", "quadrillion", "quintillion",
            "sextillion", "septillion", "octillion", "nonillion", "decillion",
        };

        private Amount(BigInteger millionths) => Millionths = millionths;

        public static Amount Zero => default;

        public static Amount One => 1;

        public BigInteger Millionths { get; }

        /// <summary>The whole units, with the fraction cut off.</summary>
        public BigInteger Units => Millionths / PerUnit;

        public static implicit operator Amount(long units) => new Amount(new BigInteger(units) * PerUnit);

        /// <summary>For a bar or a chart. It is infinite above 1e308.</summary>
        public static explicit operator double(Amount a) => (double)a.Millionths / PerUnit;

        public static Amount operator +(Amount a, Amount b) => new Amount(a.Millionths + b.Millionths);

        public static Amount operator -(Amount a, Amount b) => new Amount(a.Millionths - b.Millionths);

        /// <summary>What is below a millionth is cut off.</summary>
        public static Amount operator *(Amount a, Amount b) => new Amount(a.Millionths * b.Millionths / PerUnit);

        public static bool operator ==(Amount a, Amount b) => a.Millionths == b.Millionths;

        public static bool operator !=(Amount a, Amount b) => a.Millionths != b.Millionths;

        public static bool operator <(Amount a, Amount b) => a.Millionths < b.Millionths;

        public static bool operator >(Amount a, Amount b) => a.Millionths > b.Millionths;

        public static bool operator <=(Amount a, Amount b) => a.Millionths <= b.Millionths;

        public static bool operator >=(Amount a, Amount b) => a.Millionths >= b.Millionths;

        public static Amount FromMillionths(BigInteger millionths) => new Amount(millionths);

        /// <summary>Reads the protocol's form: a plain decimal with at most six places.</summary>
        public static Amount Parse(string text)
        {
            var isNegative = text.StartsWith('-');
            var parts = text.Substring(isNegative ? 1 : 0).Split('.');
            var fraction = parts.Length > 1 ? parts[1] : "0";
            if (parts.Length > 2 || !IsDigits(parts[0]) || !IsDigits(fraction) || fraction.Length > Places)
            {
                throw new FormatException($"the amount \"{text}\" is not a plain decimal with at most 6 places");
            }
            var millionths = BigInteger.Parse(parts[0] + fraction.PadRight(Places, '0'), CultureInfo.InvariantCulture);
            return new Amount(isNegative ? -millionths : millionths);
        }

        public Amount Times(BigInteger count) => new Amount(Millionths * count);

        /// <summary>Gives every digit, with no exponent and no trailing zeros.</summary>
        public override string ToString()
        {
            var (whole, fraction) = Digits();
            return Sign() + WithFraction(whole, fraction, Places);
        }

        /// <summary>Gives 0.004, 1,250.5, 1.25 million or 3.4e120. It never shows more than there is.</summary>
        public string ToShortString()
        {
            var (whole, fraction) = Digits();
            var digits = whole.Length;
            if (digits <= 3)
            {
                return Sign() + WithFraction(whole, fraction, whole == "0" ? Places : 3);
            }
            if (digits <= 6)
            {
                return Sign() + WithFraction(whole.Insert(digits - 3, ","), fraction, 2);
            }
            var name = ScaleNames.ElementAtOrDefault(((digits - 1) / 3) - 2);
            var lead = name == null ? 1 : ((digits - 1) % 3) + 1;
            var scale = name == null ? "e" + (digits - 1).ToString(CultureInfo.InvariantCulture) : " " + name;
            return Sign() + WithFraction(whole.Substring(0, lead), whole.Substring(lead), 2) + scale;
        }

        public bool Equals(Amount other) => this == other;

        public override bool Equals(object? obj) => obj is Amount other && this == other;

        public override int GetHashCode() => Millionths.GetHashCode();

        public int CompareTo(Amount other) => Millionths.CompareTo(other.Millionths);

        private static bool IsDigits(string text) => text.Length > 0 && text.All(c => c >= '0' && c <= '9');

        private static string WithFraction(string whole, string fraction, int keep)
        {
            var kept = fraction.Substring(0, keep).TrimEnd('0');
            return kept.Length > 0 ? whole + "." + kept : whole;
        }

        private string Sign() => Millionths.Sign < 0 ? "-" : "";

        private (string Whole, string Fraction) Digits()
        {
            var digits = BigInteger.Abs(Millionths).ToString(CultureInfo.InvariantCulture).PadLeft(Places + 1, '0');
            return (digits.Substring(0, digits.Length - Places), digits.Substring(digits.Length - Places));
        }
    }
}
