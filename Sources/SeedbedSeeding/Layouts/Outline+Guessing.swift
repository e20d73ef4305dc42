import SeedbedSchema

// Guesses where a value has its records, and how. Where more than one guess is plausible, all are given.
extension Outline {
    /// A value to read, and its layout.
    typealias Guess = (outline: Outline, layout: Layout)

    func guesses(inFile stem: String) -> [Guess] {
        guard kind == .object else {
            if isArrayOfRows { return read(as: .table, .values) }
            return read(as: holdsOnlyScalars && count(of: .null) < count ? .values : .array)
        }
        if let table {
            let hasOtherRecords: Bool = members.contains {
                $0.isArrayOfRecords && $0.count > 0 && $0.key != table.headings.key
            }
            return read(as: .table) + (hasOtherRecords ? read(as: .collections) : [])
        }
        let envelope: Outline? = objectMembers.first { KeyName.isEnvelope($0.key) && $0.leadsToList }
        let arrays: [Outline] = members.filter(\.isArrayOfRecords)
        if arrays.contains(where: { $0.count > 0 }) {
            return read(as: .collections) + (envelope?.guesses(inFile: stem) ?? [])
        }
        let scalarArrayCount: Int = members.count { $0.kind == .array && $0.holdsOnlyScalars }
        if !arrays.isEmpty, envelope == nil, scalarArrayCount < max(3, arrays.count) { return read(as: .collections) }
        if let inner = onlyList(inFile: stem) { return guesses(wrapping: inner, inFile: stem) }
        return holdsOnlyObjects ? guessesAmongObjects() : guessesAmongValues()
    }

    /// Whether a layout can be read from it at all.
    func fits(_ layout: Layout) -> Bool {
        switch layout {
        case .array: kind == .array
        case .lines: kind == .object && path.isEmpty
        case .keyed: kind == .object && (count == 0 || count(of: .object) > count(of: .array))
        case .values: isContainer
        case .record: kind == .object
        case .columns: kind == .object && count > 0 && count(of: .array, .object) == count
        case .table: isArrayOfRows || table != nil
        case .collections: kind == .object && count(of: .array, .object) > 0
        }
    }

    private func read(as layouts: Layout...) -> [Guess] { layouts.map { (self, $0) } }

    /// The one member that has many things in it, where the others are unlike it and only describe it.
    private func onlyList(inFile stem: String) -> Outline? {
        let lists: [Outline] = members.filter { member in
            let isNamedAsList: Bool = KeyName.isEnvelope(member.key) || member.key == stem
            let hasManyValues: Bool = member.count >= 8 || count == 1 || isNamedAsList
            if member.leadsToList { return true }
            if member.kind == .array { return member.holdsOnlyScalars && hasManyValues && count(of: .array) == 1 }
            return member.isMapOfValues ? count(of: .object) == 1 : member.holdsOnlyObjects && isNamedAsList
        }
        let named: [Outline] = lists.filter { KeyName.isEnvelope($0.key) }
        guard lists.count == 1 || named.count == 1, count <= Self.sampleSize, let list = named.first ?? lists.first
        else { return nil }
        let others: [Outline] = objectMembers.filter { $0.key != list.key }
        let isOneOfAlike: Bool = others.contains(where: list.resembles) && (named.isEmpty || holdsOnlyObjects)
        return isOneOfAlike ? nil : list
    }

    private func guesses(wrapping inner: Outline, inFile stem: String) -> [Guess] {
        let within: [Guess] = inner.guesses(inFile: stem)
        let isRecord: Bool = members.contains { ["id", "_id"].contains($0.key) && !$0.isContainer }
        if KeyName.isEnvelope(inner.key) || inner.key == stem { return within + (isRecord ? read(as: .record) : []) }
        guard holdsOnlyObjects else { return within + (isRecord || self["name"] != nil ? read(as: .record) : []) }
        let isKeyedRecord: Bool = KeyName.isCode(inner.key) && inner.hasUsualField
        if inner.isMapOfRecords || isKeyedRecord { return guessesAmongObjects() }
        guard !inner.hasUsualField else { return within + inner.read(as: .record) + read(as: .keyed) }
        return within + (KeyName.isCode(inner.key) ? read(as: .keyed) : [])
    }

    /// For an object of objects.
    private func guessesAmongObjects() -> [Guess] {
        let objects: [Outline] = objectMembers
        guard let first = objects.first else { return read(as: .keyed) }
        // Its key only says what the one record is.
        if count == 1, first["id"]?.isContainer == false, !hasCodesAsKeys { return [(first, .record)] }
        if let columns = guessesAsColumns(like: first) { return columns }
        let maps: [Outline] = objects.filter(\.isMapOfRecords)
        guard !maps.isEmpty, count <= Self.sampleSize, !hasCodesAsKeys else { return read(as: .keyed) }
        if maps.contains(where: { $0.members.allSatisfy { KeyName.isGenerated($0.key) } }) {
            return read(as: .collections)
        }
        if hasAlikeObjects, !maps.allSatisfy(\.hasCodesAsKeys) { return read(as: .keyed) }
        return maps.allSatisfy { $0.key.hasSuffix("s") } ? read(as: .collections) : read(as: .collections, .keyed)
    }

    /// Nil unless all its objects have the same keys, and these are more like the names of rows than of fields.
    private func guessesAsColumns(like first: Outline) -> [Guess]? {
        let objects: [Outline] = objectMembers
        let keys: [String] = first.members.map(\.key)
        guard first.holdsOnlyScalars, objects.allSatisfy({ $0.count == first.count && $0.members.map(\.key) == keys })
        else { return nil }
        // Pandas numbers the rows from 0, unless they were filtered or given another index.
        if keys == keys.indices.map(String.init) {
            let hasIDsAsKeys: Bool = objects.allSatisfy { $0.key == $0.key.uppercased() && KeyName.isCode($0.key) }
            return hasIDsAsKeys ? read(as: .columns, .keyed) : read(as: .columns)
        }
        let hasFieldsAsKeys: Bool = objects.contains { KeyName.isUsualField($0.key) } && !first.hasUsualField
        return hasFieldsAsKeys && (2...Self.sampleSize).contains(count) ? read(as: .columns, .keyed) : nil
    }

    /// For an object that has plain values or arrays of them.
    private func guessesAmongValues() -> [Guess] {
        if isMapOfValues { return read(as: .values) }
        if count(of: .array) == count {
            guard members.allSatisfy({ $0.count == members[0].count }) else {
                return read(as: .collections, .values, .record)
            }
            return members.contains { KeyName.isUsualField($0.key) }
                ? read(as: .columns) : read(as: .columns, .values, .record)
        }
        if hasAlikeObjects, count(of: .object) * 2 > count { return read(as: .keyed, .record) }
        if members.contains(where: \.isMapOfRecords), !hasUsualField { return read(as: .collections, .record) }
        let isOneKind: Bool = count(of: .string) == count || count(of: .number) == count
        let leastForMap: Int = count(of: .string) == count && hasCodesAsKeys ? 3 : 8
        let mayBeMap: Bool = isOneKind && count >= leastForMap
        return mayBeMap && !hasUsualField ? read(as: .values, .record) : read(as: .record)
    }
}
