export { FakeListChatModel } from '@langchain/core/utils/testing';
