//! Values by name. The session is copied for every statement, so copies share all that is unchanged.

use rpds::RedBlackTreeMapSync;

#[derive(Clone)]
pub struct Named<T>(RedBlackTreeMapSync<String, T>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(RedBlackTreeMapSync::new_sync())
    }
}

impl<T: Clone> Named<T> {
    pub fn get(&self, name: &str) -> Option<&T> {
        self.0.get(name)
    }

    pub fn contains_key(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn insert(&mut self, name: String, value: T) {
        self.0.insert_mut(name, value);
    }

    /// Whether it was there.
    pub fn remove(&mut self, name: &str) -> bool {
        self.0.remove_mut(name)
    }

    /// Takes in the other's values whose names it does not have.
    pub fn fill_in_from(&mut self, other: &Self) {
        for (name, value) in other.iter() {
            if !self.contains_key(name) {
                self.insert(name.clone(), value.clone());
            }
        }
    }

    /// Takes the other's value of this name, or loses its own if the other has none.
    pub fn follow(&mut self, other: &Self, name: &str) {
        match other.get(name) {
            Some(value) => self.insert(name.to_owned(), value.clone()),
            None => _ = self.remove(name),
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(&String) -> bool) {
        for name in self.0.clone().keys().filter(|name| !is_kept(name)) {
            self.remove(name);
        }
    }

    /// In the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &T)> {
        self.0.iter()
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values()
    }
}
