// What the page remembers between visits. A browser may forbid storage, and then nothing is remembered.

export function stored(name) {
  try {
    return localStorage.getItem(`qclust-${name}`) ?? "";
  } catch {
    return "";
  }
}

export function store(name, value) {
  try {
    localStorage.setItem(`qclust-${name}`, value);
  } catch {
    // The choice still holds for this visit.
  }
}
