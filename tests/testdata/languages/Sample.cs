// class Commented {}
namespace Shop.Core
{
    public class Cart : ICart
    {
        string text = "void Quoted() {}";
        public int Count { get; set; }

        [Obsolete]
        public int Total<T>(T unit)
        {
            int Local() => 1;
            return helper();
        }
        int helper() => 0;
    }
    interface ICart { void Clear(); }
    record Point(int X);
}
