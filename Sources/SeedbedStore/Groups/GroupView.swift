import SeedbedBase
import SeedbedJSON

/// A group on loan.
struct GroupView {
    /// Bytes that are equal for equal key values.
    let identity: ByteView
    /// The key values, each with a comma after it.
    let keys: ByteView
    let count: Int
    let figures: ArraySlice<Figure>

    /// Replaces `position` with bytes that sort as groups are listed: the most numerous first, and then by key.
    func writePosition(in grouping: Grouping, to position: inout Bytes) {
        position.removeAll(keepingCapacity: true)
        position.append(bigEndian: Int.max - count)
        for (index, value) in JSONView.Elements(list: keys).enumerated() {
            grouping.keyTerms.appendKey(of: value, forTerm: index, to: &position)
        }
        position += identity
    }

    /// Replaces `state` with its key values, its count and its figures, each with a comma after it.
    func writeState(to state: inout Bytes) {
        state.removeAll(keepingCapacity: true)
        state += keys
        state.append(decimal: count)
        state.append(ascii: ",")
        for figure in figures { figure.appendState(to: &state) }
    }

    func json(for grouping: Grouping) -> JSON {
        let key: [JSON.Member] = zip(grouping.keys, JSONView.Elements(list: keys)).map { ($0.name, JSON(copying: $1)) }
        var members: [JSON.Member] = [("key", JSON(members: key)), ("count", JSON(count))]
        for (aggregate, figure) in zip(grouping.aggregates, figures) {
            let function = JSON(aggregate.function.rawValue)
            let entry = JSON(members: [(aggregate.name, figure.result(of: aggregate.function))])
            if let index = members.firstIndex(where: { $0.key == function }) {
                members[index].value = members[index].value.joined(with: entry)
            } else {
                members.append((function, entry))
            }
        }
        return JSON(members: members)
    }
}
