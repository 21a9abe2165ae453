# frozen_string_literal: true

RSpec.describe Post do
  let(:post) { create(:post) }
  before { visit posts_path }

  shared_examples 'a page' do
    it { expect(page).to have_content post.title }
  end

  it_behaves_like 'a page'
end
