import SeedbedJSON

/// A record of a release, two levels deep. Its `tag` is how the model knows it, and is in the file only as a number.
struct ModelRecord {
    let tag: Int
    /// The title's number, a plain field, and two inside an object.
    var values: [Int]
    var items: [ModelRecord] = []
}

/// What a store should hold, worked out from tags, with none of the real thing's guesswork.
struct MergeModel {
    enum State { case stored, deleted, left }

    struct Node {
        /// 0 at the top level.
        var parent: Int
        var values: [Int]
        /// What the seeds last said; nil for a created record.
        var seed: [Int]?
        var pulled: [Int]?
        var state = State.stored
        var id: JSON?
    }

    var nodes: [Int: Node] = [:]

    func tags(under parent: Int) -> [Int] { nodes.filter { $1.parent == parent && $1.state == .stored }.keys.sorted() }

    func records(under parent: Int = 0) -> [ModelRecord] {
        tags(under: parent).map { ModelRecord(tag: $0, values: nodes[$0]?.values ?? [], items: records(under: $0)) }
    }

    mutating func delete(_ tag: Int) {
        for child in tags(under: tag) { delete(child) }
        nodes[tag]?.state = .deleted
    }

    mutating func upgrade(to release: [ModelRecord]) {
        var seen: Set<Int> = []
        merge(release, under: 0, seen: &seen)
        for parent in [0] + seen.sorted() {
            for tag in tags(under: parent) where !seen.contains(tag) && isUntouched(tag) {
                for gone in [tag] + tags(under: tag) { nodes[gone]?.state = .left }
            }
        }
    }

    private func isUntouched(_ tag: Int) -> Bool {
        nodes[tag]?.values == nodes[tag]?.seed && tags(under: tag).allSatisfy(isUntouched)
    }

    private mutating func merge(_ records: [ModelRecord], under parent: Int, seen: inout Set<Int>) {
        for record in records {
            var node = nodes[record.tag] ?? Node(parent: parent, values: record.values, state: .left)
            for (field, new) in record.values.enumerated() {
                let base = (node.seed?[field] == new ? node.seed : node.pulled ?? node.seed)?[field]
                if node.state == .left || node.values[field] == base { node.values[field] = new }
                if node.pulled?[field] == base { node.pulled?[field] = new }
            }
            if node.values == record.values || node.pulled == record.values { node.pulled = nil }
            (node.parent, node.seed) = (parent, record.values)
            if node.state == .left { node.state = .stored }
            nodes[record.tag] = node
            guard node.state == .stored else { continue }
            seen.insert(record.tag)
            merge(record.items, under: record.tag, seen: &seen)
        }
    }

    /// The file after a pull, where it was the last release applied.
    mutating func pull(into release: [ModelRecord], under parent: Int = 0) -> [ModelRecord] {
        let kept = release.map(\.tag).filter { nodes[$0]?.state == .stored }
        return (kept + tags(under: parent).filter { nodes[$0]?.seed == nil }).map { tag in
            let (old, values) = (release.first { $0.tag == tag }, nodes[tag]?.values ?? [])
            if old?.values != values { nodes[tag]?.pulled = values }
            return ModelRecord(tag: tag, values: values, items: pull(into: old?.items ?? [], under: tag))
        }
    }
}
