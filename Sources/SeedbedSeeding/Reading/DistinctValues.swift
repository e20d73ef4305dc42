/// Finds out whether values are all different, from their hashes. It takes eight bytes for each, and gives them back
/// soon after the first repeat.
struct DistinctValues {
    private var hashes: [Int] = []
    /// Whether one has been noticed so far.
    private(set) var hasRepeat = false
    private var nextCheck = 64
    private(set) var count = 0

    mutating func add(_ hash: Int) {
        count += 1
        guard !hasRepeat else { return }
        hashes.append(hash)
        if count == nextCheck, areDistinct() { nextCheck *= 16 }
    }

    mutating func add(contentsOf more: [Int]) {
        count += more.count
        if !hasRepeat { hashes += more }
    }

    mutating func areDistinct() -> Bool {
        hashes.sort()
        if zip(hashes, hashes.dropFirst()).contains(where: ==) { hasRepeat = true }
        if hasRepeat { hashes = [] }
        return !hasRepeat
    }
}
