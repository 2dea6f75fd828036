// fn commented() {}
const TEXT: &str = "fn quoted() {}";

pub mod shapes {
    pub struct Square<T>(T);

    pub trait Area {
        fn area(&self) -> f64;
    }

    impl<T> Area for Square<T> {
        #[inline]
        fn area(&self) -> f64 {
            fn inner() {}
            helper()
        }
    }
}

enum Side { Left }
macro_rules! twice { () => {} }
fn helper() {}
