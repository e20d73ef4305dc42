import SeedbedBase

extension JSONView {
    func append(patchedWith patch: JSONView, to text: inout Bytes) {
        guard patch.kind == .object else {
            text += patch.bytes
            return
        }
        func beginMember(_ key: JSONView, in text: inout Bytes) {
            if text.last != UInt8(ascii: "{") { text.append(ascii: ",") }
            text += key.bytes
            text.append(ascii: ":")
        }
        let changes = KeyTable(of: patch)
        /// Where in the patch the values begin that changed a member.
        var applied: [Int] = []
        text.append(ascii: "{")
        for (key, value) in members {
            guard let change = changes.value(for: key, in: patch) else {
                beginMember(key, in: &text)
                text += value.bytes
                continue
            }
            applied.append(change.bytes.startIndex)
            guard change.kind != .null else { continue }
            beginMember(key, in: &text)
            value.append(patchedWith: change, to: &text)
        }
        var rest: ArraySlice<Int> = applied.sorted()[...]
        for (key, value) in patch.members {
            if rest.first == value.bytes.startIndex {
                rest.removeFirst()
            } else if value.kind != .null {
                beginMember(key, in: &text)
                JSONView.null.append(patchedWith: value, to: &text)
            }
        }
        text.append(ascii: "}")
    }

    /// Whether two values are equal, whatever the order of their keys and the spelling of their numbers.
    func means(_ other: JSONView) -> Bool {
        guard kind == other.kind else { return false }
        if self == other { return true }
        switch kind {
        case .number: return Number(self) == Number(other)
        case .array: return elements.elementsEqual(other.elements) { $0.means($1) }
        case .object: return hasSameMembers(as: other)
        case .null, .boolean, .string: return false
        }
    }

    /// Keys mostly come in the same order, and then none has to be looked up.
    private func hasSameMembers(as other: JSONView) -> Bool {
        var theirs: Members = other.members
        var table: KeyTable?
        for (key, value) in members {
            guard let opposite = theirs.next() else { return false }
            if opposite.key != key, table == nil { table = KeyTable(of: other) }
            let match: JSONView? = opposite.key == key ? opposite.value : table?.value(for: key, in: other)
            guard match.map(value.means) == true else { return false }
        }
        return theirs.next() == nil
    }
}
