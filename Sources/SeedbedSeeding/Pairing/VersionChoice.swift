/// An edited record may be in a release as it was seeded, or as it was pulled or exported. This chooses a version of
/// each old leftover, so that as many as possible find a new record with the same hash.
struct VersionChoice {
    /// How many records may be asked to make way, one for the next.
    private static let longestChain = 32

    private(set) var chosen: [Leftover]
    private let versions: [Int: [Leftover]]
    private let hash: (Leftover) -> Int?
    /// For each hash, how many more new records have it than old ones.
    private var spare: [Int?: Int] = [:]
    /// The positions of the records that have other versions, by their first hash.
    private var holders: [Int?: [Int]] = [:]
    private var changed: Set<Int> = []
    /// The hashes at which no room can be made, or is being looked for.
    private var full: Set<Int> = []

    /// `versions` has those of the records that have several, by their indexes.
    init(
        _ earlier: [Leftover], versions: [Int: [Leftover]], toSuit new: [Leftover],
        by hash: @escaping (Leftover) -> Int?
    ) {
        chosen = earlier
        self.versions = versions
        self.hash = hash
        let flexible: [Int] = earlier.indices.filter { versions[earlier[$0].index] != nil }
        guard !flexible.isEmpty else { return }
        for record in new { spare[hash(record), default: 0] += 1 }
        for record in earlier { spare[hash(record), default: 0] -= 1 }
        holders = Dictionary(grouping: flexible) { hash(earlier[$0]) }
        for position in flexible where spare[hash(chosen[position]), default: 0] < 0 { _ = change(position, depth: 0) }
    }

    /// Turns a record into another of its versions for which there is room.
    private mutating func change(_ position: Int, depth: Int) -> Bool {
        guard depth < Self.longestChain, !changed.contains(position) else { return false }
        let present: Int? = hash(chosen[position])
        for version in versions[chosen[position].index] ?? [] {
            guard let wanted = hash(version), wanted != present, makeRoom(at: wanted, depth: depth) else { continue }
            spare[wanted, default: 0] -= 1
            spare[present, default: 0] += 1
            chosen[position] = version
            changed.insert(position)
            return true
        }
        return false
    }

    private mutating func makeRoom(at hash: Int, depth: Int) -> Bool {
        guard spare[hash] == 0 else { return spare[hash, default: 0] > 0 }
        guard full.insert(hash).inserted else { return false }
        for holder in holders[hash] ?? [] where change(holder, depth: depth + 1) {
            full.remove(hash)
            return true
        }
        return false
    }
}
