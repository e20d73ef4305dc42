/// As in "1 record" and "2 records".
package func counted(_ count: Int, _ noun: String) -> String { "\(count) \(noun)\(count == 1 ? "" : "s")" }

/// A sentence that offers the nearest of `names` in place of `word`, or lists a few if none is near.
package func suggestion(for word: String, among names: [String]) -> String {
    let typed = Bytes(word.lowercased().utf8.prefix(64))
    let distances: [(name: String, distance: Int)] = names.map {
        ($0, editDistance(typed, Bytes($0.lowercased().utf8.prefix(64))))
    }
    guard let (name, distance) = distances.min(by: { $0.distance < $1.distance }) else { return "There are none." }
    if distance <= max(2, typed.count / 3) { return "Did you mean \"\(name)\"?" }
    return "Choose from: \(names.prefix(20).joined(separator: ", "))\(names.count > 20 ? ", ..." : ".")"
}

/// Levenshtein's: how many bytes have to be added, removed or replaced.
private func editDistance(_ from: Bytes, _ to: Bytes) -> Int {
    var costs = Array(0...to.count)
    for (row, letter) in from.enumerated() {
        var diagonal = row
        costs[0] = row + 1
        for (column, other) in to.enumerated() {
            let cost = min(diagonal + (letter == other ? 0 : 1), costs[column] + 1, costs[column + 1] + 1)
            diagonal = costs[column + 1]
            costs[column + 1] = cost
        }
    }
    return costs[to.count]
}
